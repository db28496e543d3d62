// The part of the history that is in view, and where an event falls in it. By time, a place is in
// microseconds. By event, it is in the pixels that the marks need to be read.

const axisMargin = 12;

class Axis {
  byTime = false;
  width = 100;
  #events = [];
  #endTime = 0;
  // How much is in view, and from where. A view that reaches the end stays there as events come.
  #wantedLength;
  #wantedFrom = Infinity;

  follow(events, endTime) {
    this.#events = events;
    this.#endTime = endTime;
  }

  get #span() {
    return this.width - 2 * axisMargin;
  }

  get #end() {
    return this.byTime ? Math.max(1, this.#endTime) : (this.#events.at(-1)?.place ?? 0) + 60;
  }

  get #length() {
    return Math.min(this.#end, this.#wantedLength ?? this.#span);
  }

  get #from() {
    return clamp(this.#wantedFrom, 0, this.#end - this.#length);
  }

  #place(event) {
    return this.byTime ? event.time_us : event.place;
  }

  // A function from an event to its pixel, for as long as the view stays.
  scale() {
    const from = this.#from;
    const pixels = this.#span / this.#length;
    return (event) => axisMargin + (this.#place(event) - from) * pixels;
  }

  x(event) {
    return this.scale()(event);
  }

  // Of events in order, the bounds of those that are in view.
  inView(events) {
    const x = this.scale();
    return [firstPassing(events, (event) => x(event) >= -40),
      firstPassing(events, (event) => x(event) > this.width + 40)];
  }

  #show(from, length) {
    this.#wantedLength = length;
    this.#wantedFrom = from + length >= this.#end ? Infinity : from;
  }

  fit() {
    this.#show(0, Infinity);
  }

  zoom(factor, x) {
    const length = Math.max(100, this.#length / factor);
    if (length >= this.#end) this.fit();
    else this.#show(this.#from + ((this.#length - length) * (x - axisMargin)) / this.#span, length);
  }

  pan(pixels) {
    if (this.#length < this.#end) this.#show(this.#from + (pixels / this.#span) * this.#length, this.#length);
  }

  reveal(event) {
    const x = this.x(event);
    if (x < axisMargin || x > this.width - axisMargin) this.pan(x - this.width / 2);
  }

  // Comes close enough to read an event, with as much of the stretch around it as fits.
  frame(event, first = event, last = event) {
    const spread = this.#place(last) - this.#place(first);
    const length = this.byTime ? Math.max(spread * 1.2, 2000) : this.#span;
    const middle = clamp(this.#place(first) + spread / 2, this.#place(event) - length * 0.3, this.#place(event) + length * 0.3);
    if (length * 1.1 >= this.#end) this.fit();
    else this.#show(middle - length / 2, length);
  }

  // Each is {x, label}.
  ticks() {
    const ticks = [];
    const wanted = (this.#length * 90) / this.#span;
    const power = 10 ** Math.floor(Math.log10(wanted));
    const step = this.byTime ? [1, 2, 5, 10].find((times) => times * power >= wanted) * power : wanted;
    const digits = this.byTime ? clamp(3 - Math.floor(Math.log10(step)), 0, 3) : 1;
    for (let count = Math.ceil(this.#from / step); count * step <= this.#from + this.#length; count++) {
      const place = count * step;
      const event = this.byTime ? { time_us: place } : this.#events[firstPassing(this.#events, (each) => each.place >= place)];
      const x = event && this.x(event);
      if (event && !(x - ticks.at(-1)?.x < 64)) ticks.push({ x, label: elapsed(event.time_us, digits) });
    }
    return ticks;
  }
}
