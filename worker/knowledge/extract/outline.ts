/** A heading and the text up to the next one. Text before the first heading has level 0. */
export interface Section {
  level: number;
  heading: string;
  /** The fragment that leads to the heading, ready for a URL. */
  anchor: string;
  text: string;
}

/** What a page holds, whatever its format. */
export interface Outline {
  title: string;
  sections: Section[];
  links: string[];
  /** What the links are relative to, if that is not the page itself. */
  base?: string;
  /** The contents of its robots meta tags. */
  directives: string[];
}
