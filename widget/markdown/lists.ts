import type { Tokens } from 'marked';

/** Bullets on the very next line, or indented after a blank one. */
const BEFORE_BULLETS = /^ *\n(?:\n+(?= ))?(?= *[-*+] )/;
const BEFORE_STEP = /^ *\n+(?= *\d+[.)] )/;

/**
 * Lexes the list that starts `source`. Models indent the bullets under a numbered step too little or not
 * at all, and CommonMark would end the list there. Here they belong to the step, and the numbers go on.
 */
export function joinSteps(
  source: string,
  lexList: (source: string) => Tokens.List | undefined,
): Tokens.List | undefined {
  const steps = lexList(source);
  if (!steps?.ordered) return steps;
  let end = steps.raw.length;

  function takeList(before: RegExp, belongs = (_list: Tokens.List) => true): Tokens.List | undefined {
    const [gap] = before.exec(source.slice(end)) ?? [];
    const list = gap ? lexList(source.slice(end + gap.length)) : undefined;
    if (!gap || !list || !belongs(list)) return undefined;
    end += gap.length + list.raw.length;
    return list;
  }

  const goesOn = ({ start }: Tokens.List) =>
    start === 1 || start === Number(steps.start) + steps.items.length;
  for (let bullets = takeList(BEFORE_BULLETS); bullets; bullets = takeList(BEFORE_BULLETS)) {
    steps.items.at(-1)?.tokens.push(bullets);
    steps.items.push(...(takeList(BEFORE_STEP, goesOn)?.items ?? []));
  }
  return { ...steps, raw: source.slice(0, end) };
}
