/** The explorer's page. */
import { type GeneratedPage, page } from "../markdown.ts";

/** The page. Without its script it still shows the chart. */
export const explorerPage: GeneratedPage = page(
  "explorer.md",
  "Explorer",
  "The real state machine and the real search, in your browser. Walk a call through its lifecycle, attack it, or switch rules off and see what they were for.",
  '<div id="board">',
  "![The statechart](spec/statechart.svg)",
  "</div>",
  '<link rel="stylesheet" href="assets/explorer.css">\n<noscript>The explorer needs JavaScript.</noscript>\n<script defer src="assets/explorer.js"></script>',
);
