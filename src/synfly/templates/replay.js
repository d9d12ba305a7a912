const MODES = {flying: "#28e178", braking: "#ff6b63", searching: "#ffd60a", stuck: "#ffd60a"};
const LINES = ["#5ab0ff", "#ffa94d", "#d599ff", "#63e6be"], MOST_EVENTS = 200;
const [TIME, REASON, SPEED, PASSED, ALTITUDE] = [0, 1, 2, 3, 4];
let model = models[0], timer;
const start = Math.min(0, model.rows[0][TIME]), end = Math.max(model.rows.at(-1)[TIME], 0.001);

function label(pen, text, x, y, align, colour = "#9aa6b5") {
  Object.assign(pen, {fillStyle: colour, font: "22px system-ui", textAlign: align, textBaseline: "middle"}).fillText(text, x, y);
}

function drawTimeline(time) {
  const [pen, width, height] = cleared("timeline"), rows = model.rows, x = at => width * (at - start) / (end - start);
  const top = rows.reduce((most, row) => Math.max(most, row[SPEED] ?? 0), 1), y = share => height - 70 - (height - 90) * share;
  if (timed) rows.forEach((row, index) => {
    pen.fillStyle = MODES[model.reasons[row[REASON]][0]] ?? "#465264";
    pen.fillRect(x(row[TIME]), height - 60, x(rows[index + 1]?.[TIME] ?? end) - x(row[TIME]) + 2, 26);
  });
  for (const [column, scale, colour] of [[PASSED, 121, "#6b7889"], [SPEED, top, "#5ab0ff"]]) {
    line(pen, rows.filter(row => row[column] !== null).map(row => [x(row[TIME]), y(row[column] / scale)]), colour, 3);
  }
  label(pen, `${top.toFixed(1)} m/s`, 8, 20, "left", "#5ab0ff");
  for (let fifth = 0; fifth <= 5; fifth++) {
    const at = start + (end - start) * fifth / 5;
    label(pen, timed ? `${at.toFixed(1)} s` : Math.round(at), x(at), height - 15, fifth ? fifth < 5 ? "center" : "right" : "left");
  }
  line(pen, [[x(time), 0], [x(time), height - 34]], "#fff", 3);
}

function drawCurves(name) {
  const [pen, width, height] = cleared(name), logarithmic = name !== "reliability", curves = models.map(each => each.curves?.[name] ?? []);
  const top = name === "false_safe_rate" ? Math.max(0.01, ...curves.flat().map(point => point[1])) : 1;
  const x = value => 90 + (width - 120) * (logarithmic ? Math.log(value / 0.001) / Math.log(500) : value);
  const y = value => height - 50 - (height - 80) * value / top;
  for (const value of logarithmic ? [0.001, 0.01, 0.05, 0.5] : [0, 0.5, 1]) {
    line(pen, [[x(value), y(0)], [x(value), y(top)]], "#29313d", 2);
    label(pen, value, x(value), height - 24, "center");
  }
  for (const value of [0, top / 2, top]) {
    line(pen, [[90, y(value)], [width - 30, y(value)]], "#29313d", 2);
    label(pen, `${+(100 * value).toFixed(1)}%`, 80, y(value), "right");
  }
  if (!logarithmic) line(pen, [[x(0), y(0)], [x(1), y(1)]], "#465264", 2);
  curves.forEach((curve, index) => {
    line(pen, curve.map(([across, up]) => [x(across), y(up)]), LINES[index % LINES.length], 4);
    label(pen, models[index].name, 104, 52 + 28 * index, "left", LINES[index % LINES.length]);
  });
}

function listEvents() {
  const table = element("events"), starts = model.rows.filter((row, index) => row[REASON] !== model.rows[index - 1]?.[REASON]);
  if (!table) return;
  while (table.rows.length > 1) table.deleteRow(1);
  const spans = starts.map((row, index) => [row, (starts[index + 1]?.[TIME] ?? end) - row[TIME]]).filter(([row]) => model.reasons[row[REASON]][0] !== "flying");
  const listed = spans.toSorted((a, b) => b[1] - a[1]).slice(0, MOST_EVENTS).sort((a, b) => a[0][TIME] - b[0][TIME]);
  for (const [row, seconds] of listed) {
    const added = table.insertRow();
    for (const text of [row[TIME].toFixed(2), seconds.toFixed(2), model.reasons[row[REASON]].join(": ")]) added.insertCell().textContent = text;
    added.cells[2].className = "text";
    added.insertCell().append(Object.assign(document.createElement("button"), {textContent: "Show", onclick: () => jump(row[TIME])}));
  }
  const rest = !spans.length ? "It never did." : spans.length > listed.length ? `The ${spans.length - listed.length} shortest are only in frames.csv.` : "";
  if (rest) Object.assign(table.insertRow().insertCell(), {colSpan: 4, className: "text", textContent: rest});
}

function showRanges(ranges) {
  element("ranges").hidden = !Object.keys(ranges).length;
  for (const name of ["likely", "near", "truth"]) {
    element(name).parentElement.hidden = !ranges[name];
    if (ranges[name]) element(name).src = "data:image/jpeg;base64," + ranges[name];
  }
}

function show(time) {
  const row = model.rows.findLast(each => each[TIME] <= time + 1e-6) ?? model.rows[0];
  const picture = model.pictures.reduce((best, each) => Math.abs(each.time - time) < Math.abs(best.time - time) ? each : best);
  const speed = row[SPEED] === null ? "" : `, ${row[SPEED].toFixed(1)} m/s, ${row[ALTITUDE]?.toFixed(1)} m up`;
  element("scrub").value = time;
  element("status").textContent = timed
    ? `${time.toFixed(2)} s${speed}, ${model.reasons[row[REASON]].join(": ")}. The picture is from ${picture.time.toFixed(2)} s.`
    : `Frame ${picture.time}, at one of the sampled states.`;
  showPicture(picture, model.grid);
  showRanges(picture.ranges);
  showLocalMap(picture.local_map);
  drawTimeline(time);
}

function play(on) {
  clearInterval(timer);
  timer = on && setInterval(() => show(+element("scrub").value < end ? +element("scrub").value + (timed ? 0.05 : 0.25) : start), 50);
  element("play").textContent = on ? "Pause" : "Play";
}

function jump(time, index = element("model").selectedIndex) {
  play(false);
  element("model").selectedIndex = index;
  if (model !== models[index]) {
    model = models[index];
    listEvents();
  }
  show(time);
  element("player").scrollIntoView({block: "nearest"});
}

Object.assign(element("scrub"), {min: start, max: end, oninput: event => jump(+event.target.value)});
element("model").onchange = () => jump(+element("scrub").value);
element("play").onclick = () => play(!timer);
element("timeline").onclick = event => jump(start + (end - start) * event.offsetX / event.target.clientWidth);
for (const button of document.querySelectorAll("[data-time]")) button.onclick = () => jump(+button.dataset.time, +button.dataset.model);
if (model.curves) ["reliability", "false_safe_rate", "pass_rate"].forEach(drawCurves);
listEvents();
show(0);
