building_name: tower
levels:
  ground:
    lanes:
    - [0, 1, {speed_limit: 0.5, door_name: front}]
    - [1, 0, {}]
    vertices:
    - [0, -2, {name: dock}]
    - [10, -6, {name: '', lift: goods}]
  roof:
    lanes:
    - [0, 1, {mutex: bridge}]
    vertices:
    - [10, -6, {name: '', lift: goods}]
    - [0, -6, {name: dock}]
