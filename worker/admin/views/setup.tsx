import { describe, type Problem, secretCommand } from '../../config/problem.ts';
import type { Setup } from '../../setup.ts';
import { Page } from './layout.tsx';

const NO_SITE =
  'No site may show the chat yet. Put its address in SITE_URL or ALLOWED_ORIGINS in wrangler.toml, and deploy again.';

/** Anyone can open it, so it says what is missing and never what a setting holds. */
export function SetupPage({ origin, setup: { settings, problems } }: { origin: string; setup: Setup }) {
  const hasSite = settings.SITE_URL || settings.ALLOWED_ORIGINS.length > 0;
  const toDo = [...problems.map(adviceFor), ...(hasSite ? [] : [{ text: NO_SITE }])];
  const extras: [name: string, isOn: unknown, advice: AdviceProps][] = [
    ['Answers from your pages', settings.SITE_URL, { text: 'Set SITE_URL in wrangler.toml' }],
    ['Admin pages and feedback', settings.ADMIN_TOKEN, { secret: 'ADMIN_TOKEN' }],
    ['A way to a person', settings.HANDOFF_WEBHOOK_URL, { secret: 'HANDOFF_WEBHOOK_URL' }],
    ['Alerts', settings.ALERT_WEBHOOK_URL, { secret: 'ALERT_WEBHOOK_URL' }],
  ];

  return (
    <Page title="Set-up" narrow>
      <h1>{toDo.length > 0 ? 'Almost there' : 'Your chat is ready'}</h1>
      {toDo.length > 0 && (
        <section class="card">
          <h2>Still to configure</h2>
          {toDo.map((advice) => (
            <Advice {...advice} class="warning" />
          ))}
        </section>
      )}
      <section class="card">
        <h2>Add this tag to your site</h2>
        <pre class="copyable">{`<script src="${origin}/widget.js" data-title="Ask us" async></script>`}</pre>
        <p class="muted">One click selects it. To try the chat, use the button in the corner of this page.</p>
      </section>
      <section class="card">
        <h2>Optional</h2>
        {extras.map(([name, isOn, advice]) => (
          <div class="extra">
            <h3>{name}</h3>
            {isOn ? <span class="tag good">On</span> : <Advice {...advice} class="muted" />}
          </div>
        ))}
        {settings.ADMIN_TOKEN && <a href="/admin">Open the admin pages</a>}
      </section>
      <script src="/widget.js" async />
    </Page>
  );
}

interface AdviceProps {
  text?: string;
  /** Shown as the command that sets it. */
  secret?: string;
}

function adviceFor(problem: Problem): AdviceProps {
  const { secret } = problem;
  return { text: describe(secret ? { ...problem, fix: '' } : problem), secret };
}

function Advice({ text, secret, class: className }: AdviceProps & { class: string }) {
  return (
    <p class={className}>
      {text}
      {secret && (
        <>
          {text && ' '}Run: <code class="copyable">{secretCommand(secret)}</code>
        </>
      )}
    </p>
  );
}
