/** Pairs of different texts that a careless comparison, key or hash takes for one. */

/** Two texts that differ, and the mistake that would make them equal. */
export interface NearMiss {
  readonly mistake: string;
  readonly one: string;
  readonly other: string;
}

/** What a careless key puts between the names that it joins. */
export const separators: readonly string[] = [
  "",
  ":",
  "|",
  "/",
  ".",
  "-",
  ",",
  " ",
  "\0",
  "\n",
  '","',
  ";",
  ", ",
  "\u001f",
];

const longPrefixes = [32, 64, 200];

/** The near misses around a lower-case word. Every text is well-formed Unicode. */
export function nearMisses(word: string): NearMiss[] {
  const pairs: (readonly [string, string, string])[] = [
    ["one is a prefix", word, word.slice(0, -1)],
    ["one is a suffix", word, word.slice(1)],
    ["case is folded", word, word.charAt(0).toUpperCase() + word.slice(1)],
    ["trailing space is trimmed", word, `${word} `],
    ["leading space is trimmed", word, ` ${word}`],
    ["a line feed ends the text", word, `${word}\n`],
    ["a null character ends the text", word, `${word}\0x`],
    ["invisible characters are dropped", word, `${word}\u200b`],
    ["punctuation is replaced", `${word}.x`, `${word}_x`],
    ["a wildcard matches", word, `${word.slice(0, -1)}%`],
    ["escapes are decoded", `${word}/x`, `${word}%2Fx`],
    ["the text is normalised to NFC", `${word}\u00eb`, `${word}e\u0308`],
    ["the text is normalised to NFKC", `${word}1`, `${word}\uff11`],
    ["characters outside ASCII are dropped", `${word}\u00e9`, `${word}\u00eb`],
    ["only the low byte of a character counts", `${word}a`, `${word}\u0161`],
    ["only the first half of a surrogate pair counts", `${word}\u{1f600}`, `${word}\u{1f601}`],
    ["the texts are read as numbers", "7", "07"],
    ["an empty text matches anything", word, ""],
    ["an empty text is taken for null", "null", ""],
    ...longPrefixes.map((length) => {
      const prefix = word.padEnd(length, "x");
      return [`only ${length} characters count`, `${prefix}a`, `${prefix}b`] as const;
    }),
  ];
  return pairs.map(([mistake, one, other]) => ({ mistake, one, other }));
}

/** {@link nearMisses}, and each with its sides swapped, for a comparison that may hold one way only. */
export function nearMissesBothWays(word: string): NearMiss[] {
  return nearMisses(word).flatMap((pair) => [pair, { ...pair, one: pair.other, other: pair.one }]);
}
