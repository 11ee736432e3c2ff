import { putSecret } from '../../config/settings.ts';
import type { Setup } from '../../setup.ts';
import { Page } from './layout.tsx';

const NO_SITE =
  'No site may show the chat yet. Put its address in SITE_URL or ALLOWED_ORIGINS in wrangler.toml, and deploy again.';

/** Anyone can open it, so it says what is missing and never what a setting holds. */
export function SetupPage({ origin, setup: { settings, problems } }: { origin: string; setup: Setup }) {
  const hasSite = settings.SITE_URL || settings.ALLOWED_ORIGINS.length > 0;
  const toDo = hasSite ? problems : [...problems, NO_SITE];
  const extras = [
    ['Answers from your pages', settings.SITE_URL, 'Set SITE_URL in wrangler.toml'],
    ['Admin pages and feedback', settings.ADMIN_TOKEN, putSecret('ADMIN_TOKEN')],
    ['A way to a person', settings.HANDOFF_WEBHOOK_URL, putSecret('HANDOFF_WEBHOOK_URL')],
    ['Alerts', settings.ALERT_WEBHOOK_URL, putSecret('ALERT_WEBHOOK_URL')],
  ];

  return (
    <Page title="Set-up" narrow>
      <h1>{toDo.length > 0 ? 'Almost there' : 'Your chat is ready'}</h1>
      {toDo.length > 0 && (
        <section class="card">
          <h2>Still to configure</h2>
          {toDo.map((problem) => (
            <Advice text={problem} class="warning" />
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
        {extras.map(([name, isOn, fix = '']) => (
          <div class="extra">
            <h3>{name}</h3>
            {isOn ? <span class="tag good">On</span> : <Advice text={fix} class="muted" />}
          </div>
        ))}
        {settings.ADMIN_TOKEN && <a href="/admin">Open the admin pages</a>}
      </section>
      <script src="/widget.js" async />
    </Page>
  );
}

function Advice({ text, class: className }: { text: string; class: string }) {
  const [words, command] = text.split(/(?<=Run: )/);
  return (
    <p class={className}>
      {words}
      {command && <code class="copyable">{command}</code>}
    </p>
  );
}
