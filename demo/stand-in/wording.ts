import * as z from 'zod';

const found = z.object({
  passages: z.array(
    z.object({ url: z.string(), title: z.string(), heading: z.string().nullish(), text: z.string() }),
  ),
});
const failed = z.object({ error: z.string() });
const fields = z.record(z.string(), z.unknown());

/** Puts a tool's result into words for the visitor. */
export function wordResult(tool: string | undefined, content: string): string {
  if (!content.startsWith('{') || !content.endsWith('}')) return content;
  const result: unknown = JSON.parse(content);
  const problem = failed.safeParse(result).data?.error;
  if (problem) return wordProblem(problem);
  if (tool === 'search_site') return quote(found.parse(result));
  const rows = Object.entries(fields.parse(result)).map(
    ([name, value]) => `- **${sentence(name)}:** ${value}`,
  );
  return ['Here is what I found:', '', ...rows].join('\n');
}

function quote({ passages: [best] }: z.output<typeof found>): string {
  if (!best) return "I could not find that on this site, so I don't know. Shall I pass it on to a person?";
  return `${best.text}\n\nThere is more under [${best.heading || best.title}](${best.url}).`;
}

function wordProblem(problem: string): string {
  if (problem.includes('sign in')) return 'Please sign in at the top of the page, then ask me again.';
  if (problem.includes('declined')) return 'All right, I have left it as it was.';
  if (problem.includes('HTTP 404')) return 'I cannot find that order in your account.';
  return `That did not work. ${problem}`;
}

function sentence(name: string): string {
  return name.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());
}
