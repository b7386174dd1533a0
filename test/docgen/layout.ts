/** Runs in a page, and lists what is wrong with its layout. On a wide screen only a table may need scrolling. */
export async function layoutFaults(isWide) {
  for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
  const content = document.querySelector(".col-content");
  const edge = content.getBoundingClientRect().right;
  const paddingOfCode = 4;
  const faults = new Set();
  const note = (fault, text) => faults.add(`${fault}: ${text.trim().slice(0, 50)}`);
  const scrolls = (box) => /auto|scroll/.test(getComputedStyle(box).overflowX) && box.scrollWidth > box.clientWidth + 1;

  if (document.documentElement.scrollWidth > innerWidth) note("the page scrolls sideways", "");
  for (const link of document.querySelectorAll(".tsd-page-toolbar :is(a, button)")) {
    const { right, bottom } = link.getBoundingClientRect();
    if (right > innerWidth || bottom > 60) note("leaves the top bar", link.textContent);
  }

  const inspect = (box) => {
    if (scrolls(box)) {
      if (isWide && !box.matches(".table")) note("is cut off", box.textContent);
      else if (!getComputedStyle(box, "::before").content.includes("Scroll"))
        note("scrolls with no sign", box.textContent);
    } else if (box.getBoundingClientRect().right > edge + paddingOfCode)
      note("runs out of its column", box.textContent);
    else if (box.tagName !== "svg") for (const child of box.children) inspect(child);
  };
  inspect(content);

  // A word of this length fits any column that is wide enough to read.
  const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
  const range = new Range();
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    range.selectNode(text);
    if (range.getClientRects().length < 2) continue;
    for (const { 0: word, index } of text.data.matchAll(/(?<!\S)\w{2,24}(?=[.,:]?(\s|$))/g)) {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) note("breaks in the middle", word);
    }
  }
  return [...faults];
}
