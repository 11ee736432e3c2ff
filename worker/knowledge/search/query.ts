import { asTokens, termsOf } from './terms.ts';

const MAX_QUERY_LENGTH = 1000;
const MAX_TERMS = 24;

/** With these, nearly every question would match nearly every page. */
const FILLER = new Set(
  termsOf(`a about an and any are as at be by can could did do does for from get has have how i if in is it
  its me my of on or our please s should so t that the their there this to us was we what when where which
  who why will with would you your
  的 了 吗 呢 是 在 有 我 你 你们 请问 什么 怎么 如何 可以
  です ます ますか ですか から たい どう`),
);
const PARTICLE = /^\p{sc=Hiragana}$/u;

/** An FTS5 expression for any word of the query, or nothing if it has no words. */
export function matchExpression(query: string): string | undefined {
  const terms = termsOf(query.slice(0, MAX_QUERY_LENGTH));
  const telling = terms.filter((term) => !FILLER.has(term) && !PARTICLE.test(term));
  const words = (telling.length > 0 ? telling : terms).slice(0, MAX_TERMS);
  // Words that also stand side by side in a passage score once more.
  const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
  return (
    [...new Set([...words, ...pairs])].map((phrase) => `"${asTokens([phrase])}"`).join(' OR ') || undefined
  );
}
