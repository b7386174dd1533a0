/** The inbox's style sheet. It clips and hides nothing of a prompt. */
import { promptStyles } from "../host/index.ts";

export const styles = `
:root {
  color-scheme: light dark; font: 100%/1.45 system-ui, sans-serif; scroll-padding-top: 4rem; overflow-y: scroll;
  --page: #f4f4f1; --card: #fff; --text: #1c1e21; --faint: #5b6068; --line: #d8d9d6; --edge: #84888f;
  --link: #1a56b8; --good: #176b45; --bad: #b3261e; --waiting: #855400; --on-solid: #fff;
  background: var(--page); color: var(--text);
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #131517; --card: #1e2124; --text: #e7e8ea; --faint: #a3a8b0; --line: #363a3f; --edge: #767b83;
    --link: #8db8ff; --good: #6fd3a0; --bad: #ff9d94; --waiting: #f0be62; --on-solid: #101214;
  }
}
* { box-sizing: border-box; }
body { margin: 0; overflow-wrap: break-word; }
a { color: var(--link); }
:focus-visible { outline: 3px solid var(--link); outline-offset: 2px; }
small, .hint, .gate, .preview, .moment { color: var(--faint); font-size: 0.875rem; font-weight: 400; }
code, .code { font-family: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
.unseen { position: absolute; top: 0; width: 1px; height: 1px; margin: 0; overflow: hidden; clip-path: inset(50%); }
.good { --tone: var(--good); } .bad { --tone: var(--bad); } .waiting { --tone: var(--waiting); } .quiet { --tone: var(--faint); }

header { position: sticky; top: 0; z-index: 1; background: var(--card); border-bottom: 1px solid var(--line); }
nav, main { max-width: 46rem; margin: 0 auto; padding: 0 1rem; }
main { padding-block: 1rem 4rem; }
nav { display: flex; align-items: center; gap: 1.25rem; white-space: nowrap; overflow-x: auto; }
nav a { padding: 0.8rem 0 0.65rem; border-bottom: 3px solid transparent; color: var(--faint); font-weight: 600; text-decoration: none; outline-offset: -3px; }
nav a[aria-current="page"], nav a:hover { color: var(--text); border-color: currentColor; }
#count { display: inline-block; width: 2.6em; border-radius: 1em; font-size: 0.75rem; text-align: center; vertical-align: 0.1em; background: var(--waiting); color: var(--on-solid); }
#count:empty { visibility: hidden; }
.person { margin-left: auto; color: var(--faint); overflow: hidden; text-overflow: ellipsis; }
#connection { position: fixed; inset: auto 0 0; margin: 0; padding: 0.5rem; text-align: center; background: var(--waiting); color: var(--on-solid); }
#connection:empty { padding: 0; }

.card, .rows { margin: 0 0 1rem; padding: 0 var(--inset) 0.5rem; border: 1px solid var(--line); border-radius: 0.75rem; background: var(--card); --inset: 1.25rem; }
.card > h2 { margin: 1rem 0 0.25rem; font-size: 1.35em; line-height: 1.25; }
.state {
  display: flex; flex-wrap: wrap; align-content: start; gap: 0 0.75rem; min-height: 2.7rem; margin: 0 calc(-1 * var(--inset)); padding: 0.65rem var(--inset);
  border-radius: 0.7rem 0.7rem 0 0; font-size: 0.9375rem; background: color-mix(in srgb, var(--tone) 12%, transparent);
}
.state strong { color: var(--tone); }
.state, .countersign-answer { overflow-y: auto; }
.gate { margin: 0.75rem 0 -0.75rem; }
.gate bdi { color: var(--text); font-weight: 600; }
.preview { margin: 0.25rem 0; }
.preview span { display: inline-block; max-width: 100%; margin-right: 0.5rem; }
.preview code { color: var(--text); font-size: 0.8125rem; }
.links { display: flex; flex-wrap: wrap; gap: 0 1.5rem; margin: 0 0 0.5rem; }
.links > * { padding: 0.5rem 0; }
.notice { margin: 0 0 1rem; padding: 0.75rem 1rem; border-left: 4px solid var(--tone, var(--bad)); background: color-mix(in srgb, var(--tone, var(--bad)) 12%, transparent); }
.empty { max-width: 26rem; margin: 4rem auto; color: var(--faint); text-align: center; }
.empty strong { display: block; color: var(--text); font-size: 1.15rem; }
div:not(:empty) + .empty { display: none; }

fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
fieldset:disabled { opacity: 0.4; }
label { display: block; margin-top: 0.875rem; font-size: 0.9rem; font-weight: 600; }
.choice { display: flex; gap: 0.6rem; font-weight: 400; }
.choice input { flex: none; width: 1.25rem; height: 1.25rem; margin: 0; accent-color: var(--good); }
.choice span { min-width: 0; }
textarea, button, .button { padding: 0.55rem 0.75rem; border: 1px solid var(--edge); border-radius: 0.5rem; background: var(--card); color: inherit; font: inherit; }
textarea { display: block; width: 100%; margin-top: 0.25rem; font-size: 1rem; font-weight: 400; resize: vertical; }
::placeholder { color: var(--faint); }
.buttons { display: flex; flex-wrap: wrap; align-items: center; gap: 0.6rem; margin: 0.875rem 0 0; }
button, .button { min-height: 2.75rem; padding-inline: 1.25rem; font-weight: 600; text-align: center; text-decoration: none; cursor: pointer; }
button:enabled:hover, .button:hover { box-shadow: 0 0 0 1px var(--edge); }
.buttons > :last-child:not(:first-child) { margin-left: auto; }
.yes, .main { border-color: transparent; background: var(--good); color: var(--on-solid); }
.main { background: var(--link); }
.yes[aria-disabled="true"] { opacity: 0.5; cursor: default; }
.problem { min-height: 1.25rem; margin: 0.25rem 0 -0.25rem; color: var(--bad); font-size: 0.875rem; line-height: 1.25rem; }
form:not(:has(.problem)) { margin-bottom: 0.75rem; }

.rows { padding-bottom: 0; list-style: none; }
.rows li { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 0 0.75rem; align-items: baseline; padding: 0.75rem 0; }
.rows li + li { border-top: 1px solid var(--line); }
.rows a { font-weight: 600; }
.rows li > p { grid-column: 1 / -1; margin: 0.1rem 0 0; }
.badge { padding: 0.1rem 0.6rem; border-radius: 1rem; color: var(--tone); font-size: 0.8125rem; font-weight: 600; background: color-mix(in srgb, var(--tone) 12%, transparent); }
.rows .moment { margin-right: 0.75rem; }
.timeline h2 { margin: 1.5rem 0 0.5rem; font-size: 1rem; }
.timeline ol { margin: 0; padding: 0; list-style: none; font-size: 0.9375rem; }
.timeline li { padding: 0.25rem 0 0.25rem 0.75rem; border-left: 2px solid var(--line); }
.timeline time { display: block; }

@media (max-width: 34rem) {
  nav, main { padding-inline: 0.625rem; }
  nav { gap: 0.75rem; font-size: 0.9rem; }
  .card, .rows { --inset: 0.75rem; }
  .state { display: block; min-height: 4.1rem; }
  .state strong { display: block; }
  button, .button { flex: auto; padding-inline: 0.75rem; }
  .rows li { grid-template-columns: minmax(0, 1fr); justify-items: start; }
  .rows li > * { max-width: 100%; }
}
${promptStyles}`;
