// The least that a Worker can do: add the key, and hand on the model's stream.
export default {
  async fetch(request: Request, env: Record<string, string>): Promise<Response> {
    return fetch(`${env.MOONSHOT_BASE_URL}/chat/completions`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${env.MOONSHOT_API_KEY}`, 'Content-Type': 'application/json' },
      body: await request.text(),
    });
  },
};
