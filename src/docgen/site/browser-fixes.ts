/** Changes to typedoc's pages, so that they open at once, from a file too, with nothing in the console. */
import { JSX, PageEvent, type Renderer } from "typedoc";

const icon = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="3" fill="#1d54c4"/><path d="M4 8l3 3 5-6" fill="none" stroke="#fff" stroke-width="2"/></svg>',
);

/** Applies them to every page that a renderer writes. */
export function fixForBrowsers(renderer: Renderer): void {
  // Without an icon, a browser asks the web server for one.
  renderer.hooks.on("head.end", () => JSX.createElement("link", { rel: "icon", href: `data:image/svg+xml,${icon}` }));
  renderer.hooks.on("head.end", (context) =>
    JSX.createElement("script", { defer: true, src: context.relativeURL("assets/page.js") }),
  );
  renderer.on(PageEvent.END, (page) => {
    page.contents = page.contents
      // A page opened from a file may not fetch the sheet of icons, and typedoc's script puts the same icons in the page.
      ?.replace(/<use href="[./]*assets\/icons\.svg/g, '<use href="')
      // page.js loads the search when it is wanted.
      .replace(/ src="([./]*assets\/search\.js)/, ' data-src="$1')
      // Some ids of cases are longer than typedoc lets a query be.
      .replace(' maxLength="100"', ' maxLength="500"');
  });
}
