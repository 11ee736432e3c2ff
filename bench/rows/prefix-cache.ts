import { format, type Result } from '../report.ts';
import type { Rig } from '../support/rig.ts';
import { serveSite, waitForIndex } from '../support/searchable-site.ts';
import { sum } from '../support/statistics.ts';
import { holdTypicalConversation } from '../support/typical-conversation.ts';

export async function prefixCache(rig: Rig): Promise<Result[]> {
  const auto = await cacheHits(rig, 'auto');
  const forced = await cacheHits(rig, 'function:search_site');
  return [
    { ...auto.result, target: 'all of the previous request', holds: auto.ofPrevious >= 1 },
    forced.result,
  ];
}

async function cacheHits(rig: Rig, toolChoice: string) {
  const worker = await rig.worker({
    SITE_URL: await serveSite(rig),
    TOOL_CHOICE: toolChoice,
    // With one tool, forcing it would change nothing. The second is declared and never called.
    TOOLS: 'search_site, get_weather',
  });
  await waitForIndex(worker);
  const { requests } = await holdTypicalConversation(worker);
  const later = requests.slice(1);
  const ofPrevious = Math.min(...later.map(({ cached }, n) => cached / (requests[n]?.prompt ?? Number.NaN)));
  const ofAll = sum(later.map(({ cached }) => cached)) / sum(later.map(({ prompt }) => prompt));
  const result = {
    what: `Prefix cache under \`${toolChoice}\``,
    figure: `${format(100 * ofAll)}% of prompt tokens; at worst ${format(100 * ofPrevious)}% of the previous request`,
  };
  return { result, ofPrevious };
}
