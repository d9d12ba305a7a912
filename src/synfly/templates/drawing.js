const element = id => document.getElementById(id);

function cleared(id) {
  const canvas = element(id), pen = canvas.getContext("2d");
  pen.reset();
  return [pen, canvas.width, canvas.height];
}

function line(pen, points, colour, width) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  Object.assign(pen, {strokeStyle: colour, lineWidth: width, lineJoin: "round"}).stroke();
}

function ring(pen, x, y, radius, colour, width) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, {strokeStyle: colour, lineWidth: width}).stroke();
}

// The camera's view and the grid. `limit` is the grid's largest acceleration.
function showPicture(picture, limit) {
  element("view").src = "data:image/jpeg;base64," + picture.jpeg;
  const [pen, width] = cleared("grid"), cell = width / 11;
  for (let index = 0; index < 121; index++) {
    const x = (10.5 - index % 11) * cell, y = (10.5 - Math.floor(index / 11)) * cell, arm = cell / 5;
    pen.fillStyle = "#" + picture.colours.substr(6 * index, 6);
    pen.fillRect(x - cell / 2 + 2, y - cell / 2 + 2, cell - 4, cell - 4);
    if (picture.labels?.[index] === "1") for (const sign of [-1, 1]) line(pen, [[x - arm, y - sign * arm], [x + arm, y + sign * arm]], "#000", 4);
    if (picture.labels?.[index] === "2") ring(pen, x, y, 2, "#000", 4);
  }
  if (!picture.command) return;
  const [row, column] = picture.command.map(value => (5.5 - 5 * value / limit) * cell);
  ring(pen, column, row, cell / 4, "#000", 12);
  ring(pen, column, row, cell / 4, "#fff", 6);
}

function showLocalMap(jpeg) {
  element("local_map").parentElement.hidden = !jpeg;
  if (jpeg) element("local_map").src = "data:image/jpeg;base64," + jpeg;
}
