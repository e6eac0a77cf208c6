// Random choices.

export const anyOf = (items) => items[Math.floor(Math.random() * items.length)];

export const shuffled = (items) =>
  items
    .map((item) => ({ item, lot: Math.random() }))
    .sort((one, other) => one.lot - other.lot)
    .map(({ item }) => item);
