// The browser's own decoders all take HTML, which Trusted Types refuses. These are the ones that models write.
const NAMED = new Map(
  Object.entries({
    amp: '&',
    lt: '<',
    gt: '>',
    quot: '"',
    apos: "'",
    nbsp: '\u00a0',
    copy: '©',
    reg: '®',
    trade: '™',
    deg: '°',
    euro: '€',
    pound: '£',
    yen: '¥',
    times: '×',
    middot: '·',
    ndash: '–',
    mdash: '—',
    hellip: '…',
    rarr: '→',
    larr: '←',
    cent: '¢',
    sect: '§',
    bull: '•',
    lsquo: '‘',
    rsquo: '’',
    ldquo: '“',
    rdquo: '”',
    laquo: '«',
    raquo: '»',
    iexcl: '¡',
    iquest: '¿',
    szlig: 'ß',
    aelig: 'æ',
    AElig: 'Æ',
    oelig: 'œ',
    oslash: 'ø',
    Oslash: 'Ø',
    plusmn: '±',
    minus: '−',
    divide: '÷',
    le: '≤',
    ge: '≥',
    ne: '≠',
    asymp: '≈',
    micro: 'µ',
    sup2: '²',
    sup3: '³',
    frac12: '½',
    frac14: '¼',
    frac34: '¾',
    check: '✓',
    vert: '|',
    ensp: '\u2002',
    emsp: '\u2003',
    thinsp: '\u2009',
  }),
);

/** The combining marks of names such as `ouml` and `Eacute`. */
const ACCENTS = new Map(
  Object.entries({
    grave: '\u0300',
    acute: '\u0301',
    circ: '\u0302',
    tilde: '\u0303',
    uml: '\u0308',
    ring: '\u030a',
    caron: '\u030c',
    cedil: '\u0327',
  }),
);

function accentedLetter(name: string): string | undefined {
  const accent = ACCENTS.get(name.slice(1));
  const letter = accent && (name.charAt(0) + accent).normalize();
  return letter?.length === 1 ? letter : undefined;
}

export function decodeEntities(text: string): string {
  return text.replace(/&(?:#(x[\da-f]+|\d+)|(\w+));/gi, (whole, number?: string, name = '') => {
    const code = Number(`0${number}`);
    return code > 0 && code <= 0x10ffff
      ? String.fromCodePoint(code)
      : (NAMED.get(name) ?? accentedLetter(name) ?? whole);
  });
}
