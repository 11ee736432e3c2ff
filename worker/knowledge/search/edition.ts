/** Which of a site's copies of one page an address names. */
export interface Edition {
  /** The same for every version and language of the page. */
  key: string;
  /** Empty where the address names none. */
  version: string;
  language: string;
}

export function editionOf(url: string): Edition {
  return { key: url, version: '', language: '' };
}
