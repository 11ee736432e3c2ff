export const RICH_ANSWER = `## Two ways to brew

A **French press** is the easier. See [the guide](/brewing), or [this study](https://example.com/study).

| Method | Coffee | Time |
|---|--:|---|
| French press | 30 g | 4 min |
| Filter | 15 g | 3 min |

1. Boil the water.
   - Let it stand for *half a minute*.
2. Set \`ratio\` to 16.

\`\`\`js
const water = (grams) => grams * ratio; // millilitres, for a cup of ordinary strength
\`\`\`

> Grind just before you brew.`;
