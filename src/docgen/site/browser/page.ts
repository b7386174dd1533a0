/** Runs in the browser, on every page. */

/** Loads the search when it is first wanted, since indexing would hold up every page. */
function loadSearchOnDemand(): void {
  const script = document.querySelector<HTMLScriptElement>("#tsd-search-script");
  const load = (): void => script?.setAttribute("src", script.dataset.src ?? "");
  document.querySelector("#tsd-search-input")?.addEventListener("focus", load, { once: true });
}

/** Marks whatever is wider than its box, so that the stylesheet can say that it scrolls. A phone shows no scroll bar. */
function markWhatScrolls(): void {
  const observer = new ResizeObserver((changes) => {
    const scrolls = changes.map(({ target }) => target.scrollWidth > target.clientWidth + 1);
    // The mark changes the size, which must not happen while sizes are being reported.
    requestAnimationFrame(() => {
      for (const [index, { target }] of changes.entries()) target.classList.toggle("scrolls", scrolls[index]);
    });
  });
  for (const box of document.querySelectorAll(".figure, .table, pre, .tsd-signature")) observer.observe(box);
}

loadSearchOnDemand();
markWhatScrolls();
