import { Page } from './layout.tsx';

export function SignInPage({ problem }: { problem?: string }) {
  return (
    <Page title="Sign in" narrow>
      <form class="card sign-in" method="post" action="/admin/sign-in">
        <h1>Sign in</h1>
        <input name="username" value="admin" autocomplete="username" hidden />
        <label>
          Admin token
          <input name="token" type="password" autocomplete="current-password" required autofocus />
        </label>
        {problem && (
          <p class="warning" role="alert">
            {problem}
          </p>
        )}
        <button type="submit" class="button primary">
          Sign in
        </button>
      </form>
    </Page>
  );
}
