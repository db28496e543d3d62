// Which events the words of a filter pick out.

const escapedForPattern = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// The event's words, and what else a reader would look for it by.
function searchedText(event) {
  let text = `${event.text} ${event.kind}`;
  if (event.again) text += " again";
  if (event.error || event.look.tone === "bad") text += " error";
  if (event.member_ordinal) text += ` ${event.client}#${event.member_ordinal}`;
  for (const topics of Object.values(event.assignment ?? {})) {
    for (const [topic, numbers] of Object.entries(topics)) for (const number of numbers) text += ` ${topic}/${number}`;
  }
  return text.toLowerCase();
}

// A name or a number must stand whole, so that "worker-1" is not found in "worker-10". Any other
// word may be a part of one, as while it is typed.
function wordTest(word, names) {
  if (!names.has(word) && !/\d$/.test(word)) return (text) => text.includes(word);
  const [before, after] = names.has(word) ? ["(?<![\\w.-])", "(?![\\w-]|\\.\\w)"] : [/^\d/.test(word) ? "(?<!\\d)" : "", "(?!\\d)"];
  const whole = new RegExp(before + escapedForPattern(word) + after);
  return (text) => text.includes(word) && whole.test(text);
}

// Returns a test of an event, or nothing if every event passes.
function eventFilter(typed, lanes) {
  const words = typed.toLowerCase().split(" ").filter(Boolean);
  if (words.length === 0) return undefined;
  const names = new Set(lanes.names().map((name) => name.toLowerCase()));
  const tests = words.map((word) => wordTest(word, names));
  return (event) => tests.every((test) => test((event.searched ??= searchedText(event))));
}
