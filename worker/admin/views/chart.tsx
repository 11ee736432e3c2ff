const BAR = { step: 10, width: 7 };
const HEIGHT = 80;

interface ChartProps {
  title: string;
  days: string[];
  values: number[];
  format(value: number): string;
  /** Drawn as a line, such as the budget. */
  limit?: number;
  note?: string;
}

/** Bars by day, ending today. */
export function Chart({ title, days, values, format, limit, note = 'today' }: ChartProps) {
  const top = Math.max(...values, limit ?? 0) || 1;
  const heightOf = (value: number) => Math.max(1, Math.round((value / top) * (HEIGHT - 1)));
  const described = days.map((day, n) => `${day}: ${format(values[n] ?? 0)}`);
  const width = days.length * BAR.step - (BAR.step - BAR.width);

  return (
    <section class="card chart">
      <h2>{title}</h2>
      <p>
        <b>{format(values.at(-1) ?? 0)}</b> <span class="muted">{note}</span>
      </p>
      <svg
        viewBox={`0 0 ${width} ${HEIGHT}`}
        role="img"
        aria-label={`${title} by day. ${described.filter((_, n) => values[n]).join(', ')}`}
      >
        {values.map((value, n) => (
          <rect
            class={value ? undefined : 'none'}
            x={n * BAR.step}
            y={HEIGHT - heightOf(value)}
            width={BAR.width}
            height={heightOf(value)}
            rx="1.5"
          >
            <title>{described[n]}</title>
          </rect>
        ))}
        {limit && <path d={`M0 ${HEIGHT - heightOf(limit)}h${width}`} />}
      </svg>
      <p class="spread muted">
        <span>Since {days[0]}</span>
        <span>Highest {format(Math.max(...values))}</span>
      </p>
    </section>
  );
}
