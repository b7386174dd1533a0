import { type AnswerResult, type Person, type Prompt, promptStyles, renderHtml } from "countersign-protocol";
import { html, raw } from "hono/html";

type Html = ReturnType<typeof html>;

/** Nothing here clips or hides: the approver must see every value in full. */
export const styles = `
  :root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif; }
  body { max-width: 44rem; margin: 2rem auto; padding: 0 1rem; }
  form { border: 1px solid GrayText; border-radius: 0.5rem; margin-block: 1.5rem; padding: 0 1.25rem 1.25rem; }
  ${promptStyles}
  button { font: inherit; margin: 0.5rem 0.75rem 0 0; padding: 0.4rem 1.25rem; }
`;

// `html` escapes everything that is put into it.
function page(title: string, body: Html): Html {
  return html`<!doctype html>
    <html lang="en">
      <meta name="viewport" content="width=device-width" />
      <link rel="stylesheet" href="/styles.css" />
      <link rel="icon" href="data:," />
      <title>${title}</title>
      <h1>${title}</h1>
      ${body}
    </html>`;
}

// `renderHtml` has escaped the agent's words. No button has the focus, so a stray Enter answers nothing.
function question(prompt: Prompt): Html {
  return html`<form method="post">
    ${raw(renderHtml(prompt))}
    <input type="hidden" name="id" value="${prompt.id}" />
    <input type="hidden" name="digest" value="${prompt.digest}" />
    <button name="response" value="negative">Decline</button>
    <button name="response" value="affirmative">Approve</button>
  </form>`;
}

export function questionsPage({ subject }: Person, prompts: readonly Prompt[]): Html {
  return page(`Questions for ${subject}`, prompts.length > 0 ? html`${prompts.map(question)}` : html`<p>None.</p>`);
}

export function answeredPage(result: AnswerResult): Html {
  const [title, text] = result.ok
    ? ["Answer recorded", `On record: ${result.status}.`]
    : ["Answer refused", result.message];
  return page(title, html`<p>${text}</p><a href="/approvals">Back to the questions</a>`);
}
