// Calls of kafkajs.
const { createInterface } = require('node:readline')
const { setTimeout: pause } = require('node:timers/promises')
const { Kafka, logLevel } = require('kafkajs')

const values = []
const state = { crashes: [], running: true }

const steps = {
  async subscribe({ topic, group, settings }) {
    const { brokers, clientId, heartbeatInterval, maxWaitTimeInMs } = settings
    const retry = {
      retries: settings['retry.retries'], initialRetryTime: settings['retry.initialRetryTime'],
    }
    const kafka = new Kafka({ brokers: brokers.split(','), clientId, retry, logLevel: logLevel.NOTHING })
    const start = async () => {
      const consumer = kafka.consumer({ groupId: group, heartbeatInterval, maxWaitTimeInMs, retry })
      consumer.on(consumer.events.CRASH, ({ payload: { error, restart } }) => {
        state.crashes.push({ error: error.name, restart })
        if (restart) return
        // With a new consumer, as the old one's sockets are still closing.
        if (settings.restartAfterCrash) start()
        else state.running = false
      })
      await consumer.connect()
      await consumer.subscribe({ topic, fromBeginning: true })
      await consumer.run({ eachMessage: async ({ message }) => { values.push(`${message.value}`) } })
    }
    await start()
  },
  // The library pushes records, so this gives those that came meanwhile.
  poll: () => pause(50).then(() => ({ values: values.splice(0) })),
  state: () => state,
}

const say = fields => console.log(JSON.stringify(fields))
say({ version: require('kafkajs/package.json').version })
createInterface({ input: process.stdin }).on('close', process.exit).on('line', async line => {
  const command = JSON.parse(line)
  try {
    say({ id: command.id, done: await steps[command.op](command) ?? null })
  } catch (error) {
    say({ id: command.id, error: error.stack })
  }
})
