let seed, flight, playing, timer;

// `name` is a canvas, and the figure of each moment that it shows.
function drawTrace(name, index, top) {
  const [pen, width, height] = cleared(name), moments = flight.moments;
  const x = at => 56 + (width - 72) * at / Math.max(moments.length - 1, 1);
  const y = value => height - 22 - (height - 54) * value / top;
  Object.assign(pen, {fillStyle: "#9aa6b5", font: "24px system-ui", textBaseline: "middle"});
  for (const value of [0, top]) {
    line(pen, [[52, y(value)], [width, y(value)]], "#465264", 2);
    pen.fillText(value, 8, y(value));
  }
  line(pen, moments.map((moment, at) => [x(at), y(moment[name])]), "#5ab0ff", 4);
  ring(pen, x(index), y(moments[index][name]), 4, "#fff", 8);
}

function drawMap(index) {
  const [pen, width, height] = cleared("map"), track = flight.moments.map(moment => moment.place);
  const [[left, right], [low, high]] = [0, 1].map(axis => {
    const values = [...track, flight.map.goal].map(place => place[axis]);
    return [Math.min(...values) - 3, Math.max(...values) + 3];
  });
  const scale = Math.min(width / (right - left), height / (high - low)), reach = width / scale;
  pen.setTransform(scale, 0, 0, -scale, (width - scale * (left + right)) / 2, (height + scale * (low + high)) / 2);
  const [middleX, middleY] = [left + right, low + high].map(sum => 5 * Math.round(sum / 10));
  for (let at = -5 * Math.ceil(reach / 5); at < reach; at += 5) {
    line(pen, [[middleX + at, middleY - reach], [middleX + at, middleY + reach]], "#29313d", 2 / scale);
    line(pen, [[middleX - reach, middleY + at], [middleX + reach, middleY + at]], "#29313d", 2 / scale);
  }
  const time = flight.moments[index].time;
  for (const {corners, velocity: [east, north], hit} of flight.map.shapes) {
    pen.fillStyle = hit ? "#ff6b63" : "#c2a878";
    line(pen, [...corners, corners[0]].map(([x, y]) => [x + east * time, y + north * time]), pen.fillStyle, 3 / scale);
    pen.fill();
  }
  ring(pen, ...flight.map.goal, 1, "#28e178", 4 / scale);
  line(pen, track, "#465264", 4 / scale);
  line(pen, track.slice(0, index + 1), "#5ab0ff", 5 / scale);
  const {place: [x, y], yaw} = flight.moments[index];
  line(pen, [[x, y], [x + 0.9 * Math.cos(yaw), y + 0.9 * Math.sin(yaw)]], "#fff", 4 / scale);
  ring(pen, x, y, settings.radius, "#fff", 4 / scale);
}

function show(index) {
  const moments = flight.moments, moment = moments[index], next = moments[index + 1];
  element("scrub").value = index;
  element("status").textContent = `Seed ${seed}, ${(moment.time - moments[0].time).toFixed(1)} s, ` +
    `${moment.speed.toFixed(1)} m/s, ${moment.mode}: ${moment.reason}`;
  element("play").textContent = playing ? "Pause" : "Play";
  showPicture(moment, settings.grid);
  showLocalMap(moment.local_map);
  drawTrace("speed", index, settings.cap);
  drawTrace("height", index, Math.ceil(Math.max(...moments.map(each => each.height))));
  drawMap(index);
  clearTimeout(timer);
  if (playing) timer = setTimeout(() => show(next ? index + 1 : 0), next ? 1000 * (next.time - moment.time) : 1500);
}

function watch(chosen) {
  [seed, flight, playing] = [chosen, replays[chosen], true];
  element("scrub").max = flight.moments.length - 1;
  element("hit").textContent = flight.map.hit && `It hit the ${flight.map.hit}.`;
  show(0);
}

element("play").onclick = () => { playing = !playing; show(+element("scrub").value); };
element("scrub").oninput = () => { playing = false; show(+element("scrub").value); };
for (const button of document.querySelectorAll("[data-seed]")) {
  button.onclick = () => { watch(button.dataset.seed); scrollTo(0, 0); };
}
watch(first);
