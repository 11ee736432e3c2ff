import '../../widget/public.ts';

export const Help = () => <kimi-chat data-mode="inline" title="Help" open />;
