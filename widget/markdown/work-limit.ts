const SCANS_OF_EACH_CHARACTER = 10;
const SPARE_SCANS = 500_000;
const SPARE_CELLS = 1000;
const MAX_CELLS = 30_000;

/**
 * A short text can ask for a great deal: each mark that never closes scans the rest of its paragraph, and
 * each short row is filled to the width of its header. This throws once the work is out of proportion.
 */
export class WorkLimit {
  #scans: number;
  #cells: number;

  constructor(textLength: number) {
    this.#scans = SPARE_SCANS + textLength * SCANS_OF_EACH_CHARACTER;
    this.#cells = Math.min(SPARE_CELLS + textLength, MAX_CELLS);
  }

  scan(characters: number): void {
    this.#scans -= characters;
    if (this.#scans < 0) throw new RangeError('Too many marks');
  }

  addCells(cells: number): void {
    this.#cells -= cells;
    if (this.#cells < 0) throw new RangeError('Too many cells');
  }
}
