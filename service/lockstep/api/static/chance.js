// Random choices.

export const anyOf = (items) => items[Math.floor(Math.random() * items.length)];
