// What the pages with single-key commands share.

// Nobody reacts to something new in less, so an earlier key was meant for what came before.
export const GLANCE_MS = 200;

// Whether the key types a letter. Where it is no command, it belongs in a field.
export const isText = ({ key, ctrlKey, metaKey, altKey }) => /^\p{L}$/u.test(key) && !(ctrlKey || metaKey || altKey);
