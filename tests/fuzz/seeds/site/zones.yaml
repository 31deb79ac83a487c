name: Living room
room: {size: [6, 5, 2.7]}
nodes: [{name: a, array: nao-head, position: [1, 1, 1]}]
zones:
  - {name: sofa, x: [0, 2], y: [3, 5]}
  - {name: "55\" low", z: [-1, 0.5], classes: [speech, dog]}
ignore: [{name: television, x: [5, 6]}]
subscribers: [{name: lights}]
