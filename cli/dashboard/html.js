// Templates. What is put into one becomes a text node or a property, and is never parsed.
import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);
