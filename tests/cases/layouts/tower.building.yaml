coordinate_system: reference_image
levels:
  ground:
    doors:
      - [3, 4, {name: [1, front]}]
    fiducials:
      - [0, 0, a]
      - [100, 0, b]
    lanes:
      - [0, 1, {bidirectional: [4, true], graph_idx: [2, 0], speed_limit: [3, 0.5]}]
      - [1, 2, {bidirectional: [4, false], graph_idx: [2, 0], mutex: [1, hall], speed_limit: [3, 0]}]
      - [2, 0, {bidirectional: [4, true], graph_idx: [2, 3]}]
    measurements:
      - [0, 1, {distance: [3, 10]}]
    vertices:
      - [0, 20, 0, café, {pickup_dispenser: [1, till]}]
      - [100, 20, 0, "", {is_passthrough_point: [4, true]}]
      - [100, 60, 0, ""]
      - [50, 10, 0, ""]
      - [50, 25, 0, ""]
  roof:
    fiducials:
      - [10, 10, a]
      - [10, 210, b]
    lanes:
      - [0, 1, {bidirectional: [4, true], graph_idx: [2, 0]}]
    vertices:
      - [-110, 210, 0, ""]
      - [-110, 10, 0, garden]
lifts:
  goods:
    depth: 2
    level_doors: {ground: [door], roof: [door]}
    width: 2
    x: 100
    y: 60
    yaw: 0
name: tower
