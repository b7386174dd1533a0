import fc from "fast-check";

const tricks = [
  ..."\"\\\n\r\t\0\x1b\x7f\x85\x9b  aeo:,#<>&`'",
  ..."\u00a0\u00ad\u0301\u0430\u200b\u200c\u200d\u2028\u202e\u2066\u212a\u3164\ufe0f\uff02é❤👩💻بی\u{e0041}",
  " ".repeat(20),
  "\\u0020",
  "[withheld]",
  "</code>",
  ..."│┆⟦⟧⇥␣-",
  "⟦LF⟧",
  "\n│ ",
  "\n".repeat(9),
  "&lt;",
];

/** Text made of what misleads a terminal, a page or a reader, and now and then of any characters at all. */
export const hostileText = fc.oneof(
  { weight: 4, arbitrary: fc.string({ unit: fc.constantFrom(...tricks), maxLength: 8 }) },
  { weight: 1, arbitrary: fc.string({ unit: "binary" }) },
);
