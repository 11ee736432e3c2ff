const MAX_LENGTH = 1000;
const IN_PARENTHESES = /^\\\((?:(?!\\\().)+?\\\)/;
const IN_BRACKETS_OR_DOLLARS =
  /^(?:\\\[((?:(?!\\\[).)+?)\\\]|\$\$([^$]+)\$\$|\$(?![\s\d])([^$`\n]+)(?<!\s)\$(?!\w))/s;
/** Tells a formula from an escaped `\[1\]`, and from prices. */
const SIGN_OF_MATHEMATICS = /[\\^_=+]/;

/** The LaTeX that starts this text, if any. It is shown as written, which Markdown's escapes would spoil. */
export function formulaAt(source: string): string | undefined {
  if (!/^(?:\\[([]|\$)/.test(source)) return undefined;
  const [paragraph = ''] = source.slice(0, MAX_LENGTH).split('\n\n', 1);
  const [formula, ...contents] = IN_BRACKETS_OR_DOLLARS.exec(paragraph) ?? [];
  return SIGN_OF_MATHEMATICS.test(contents.join('')) ? formula : IN_PARENTHESES.exec(paragraph)?.[0];
}
