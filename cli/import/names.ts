import { shortHash } from './operation.ts';

const MAX_LENGTH = 64;
const BUILT_IN = ['search_tools', 'search_site', 'read_page', 'contact_owner', 'get_weather'];

/** Returns a function that gives each id a name that Kimi accepts, and that no other tool has. */
export function toolNamer(ids: string[], prefix = ''): (id: string) => string {
  // The TOOLS setting ignores case, so names must differ by more than that.
  const taken = new Set(BUILT_IN);
  const fitAlready = new Set(ids.map((id) => prefix + id).filter((name) => name === fitted(name)));
  return (id) => {
    const wanted = fitted(prefix + id);
    const belongsToAnother = wanted !== prefix + id && fitAlready.has(wanted);
    let name = belongsToAnother ? marked(wanted, id) : wanted;
    while (taken.has(name.toLowerCase())) name = marked(wanted, name + id);
    taken.add(name.toLowerCase());
    return name;
  };
}

function fitted(id: string): string {
  if (/^[a-z][\w-]{0,63}$/i.test(id)) return id;
  const words =
    id
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .match(/[a-z\d]+/gi) ?? [];
  const name = (/^[a-z]/i.test(words[0] ?? '') ? words : ['tool', ...words]).join('_');
  return name.length > MAX_LENGTH || words.length === 0 ? marked(name, id) : name;
}

/** A hash and not a count, so that a name stays when the source gains an operation. */
function marked(name: string, id: string): string {
  const mark = `_${shortHash(id).slice(0, 4)}`;
  return name.slice(0, MAX_LENGTH - mark.length) + mark;
}
