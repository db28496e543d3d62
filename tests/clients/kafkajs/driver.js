// The driver for kafkajs. ../driver.py gives the protocol.
const readline = require('node:readline')
const { CompressionTypes, ConfigResourceTypes, Kafka, Partitioners, logLevel } = require('kafkajs')

const writeLine = line => process.stdout.write(JSON.stringify(line) + '\n')

function connect({ brokers, clientId, requestTimeout, ...settings }, emit) {
  const logCreator = () => ({ log }) => emit('note', `${log.message} ${log.error ?? ''}`)
  return new Kafka({
    brokers: brokers.split(','), clientId, requestTimeout, retry: retryOf(settings),
    logLevel: logLevel.WARN, logCreator,
  })
}

const retryOf = ({ 'retry.initialRetryTime': initialRetryTime }) =>
  initialRetryTime && { initialRetryTime }

async function using(client, work) {
  await client.connect()
  try {
    return await work(client)
  } finally {
    await client.disconnect()
  }
}

function producerOf(kafka, transactionalId) {
  return kafka.producer({
    createPartitioner: Partitioners.DefaultPartitioner,
    ...(transactionalId && { transactionalId, idempotent: true, maxInFlightRequests: 1 }),
  })
}

const produce = (kafka, { topic, codec, batches, transactional_id }) =>
  using(producerOf(kafka, transactional_id), async producer => {
    const compression = { none: CompressionTypes.None, gzip: CompressionTypes.GZIP }[codec]
    for (const { records, abort } of batches) {
      const sender = transactional_id ? await producer.transaction() : producer
      const messages = records.map(({ key, value, header }) => (
        { key, value, partition: 0, headers: { h: header } }))
      await sender.send({ topic, compression, messages })
      if (transactional_id) await (abort ? sender.abort() : sender.commit())
    }
  })

function consume(kafka, { settings, group, topic, forward_to, transactional_id }, emit, stopped) {
  const { heartbeatInterval, maxWaitTimeInMs } = settings
  const consumer = kafka.consumer({
    groupId: group, heartbeatInterval, maxWaitTimeInMs, retry: retryOf(settings),
  })
  let owned = []
  const revoke = () => emit('revoked', owned.splice(0))
  consumer.on(consumer.events.REBALANCING, revoke)
  consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
    revoke()
    owned = [...payload.memberAssignment[topic] ?? []]
    emit('assigned', owned)
  })
  const run = forwarder => using(consumer, async () => {
    await consumer.subscribe({ topic, fromBeginning: true })
    await consumer.run({
      autoCommit: !forwarder,
      autoCommitThreshold: 1,
      eachMessage: async ({ partition, message: { offset, key, value, headers } }) => {
        emit('record', {
          partition, offset: Number(offset), key: `${key}`, value: `${value}`, header: `${headers.h}`,
        })
        if (!forwarder) return
        const transaction = await forwarder.transaction()
        await transaction.send({ topic: forward_to, messages: [{ value, partition: 0 }] })
        const partitions = [{ partition, offset: `${Number(offset) + 1}` }]
        await transaction.sendOffsets({ consumerGroupId: group, topics: [{ topic, partitions }] })
        await transaction.commit()
      },
    })
    await stopped
  })
  return forward_to ? using(producerOf(kafka, transactional_id), run) : run()
}

function administer(kafka, { op, topic, partitions, name, value, before, group }) {
  const resource = { type: ConfigResourceTypes.TOPIC, name: topic }
  return using(kafka.admin(), admin => ({
    create_topic: () => admin.createTopics(
      { topics: [{ topic, numPartitions: partitions, replicationFactor: 3 }] }),
    grow_topic: () => admin.createPartitions({ topicPartitions: [{ topic, count: partitions }] }),
    delete_topic: () => admin.deleteTopics({ topics: [topic] }),
    set_config: () => admin.alterConfigs(
      { resources: [{ ...resource, configEntries: [{ name, value }] }] }),
    get_config: () => admin.describeConfigs({ resources: [{ ...resource, configNames: [name] }] })
      .then(({ resources }) => resources[0].configEntries[0].configValue),
    // This call does not look up the topic's leaders by itself.
    delete_records: () => admin.fetchTopicOffsets(topic).then(() => admin.deleteTopicRecords(
      { topic, partitions: [{ partition: 0, offset: `${before}` }] })),
    group_members: () => admin.describeGroups([group])
      .then(({ groups }) => groups[0].members.map(member => member.clientId)),
    group_offset: () => admin.fetchOffsets({ groupId: group, topics: [topic] })
      .then(topics => Number(topics[0].partitions[0].offset)),
  })[op]())
}

const stops = new Map()
writeLine({ version: require('kafkajs/package.json').version })
readline.createInterface({ input: process.stdin }).on('close', process.exit).on('line', async line => {
  const command = JSON.parse(line)
  if (command.op === 'stop') return stops.get(command.id)()
  const emit = (event, value) => writeLine({ id: command.id, [event]: value ?? null })
  const stopped = new Promise(resolve => stops.set(command.id, resolve))
  try {
    const run = { produce, consume }[command.op] ?? administer
    emit('done', await run(connect(command.settings, emit), command, emit, stopped))
  } catch (error) {
    emit('error', error.stack)
  }
})
