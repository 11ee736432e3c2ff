import type { TokenSlots, Tokens } from '../../state/tokens.ts';

/**
 * A user with no conversation of their own goes on with the anonymous one, which is theirs once they write in it.
 * `onClaim` says that the conversation which release 0.1 left has turned out to be this user's.
 */
export function createUserTokens(
  { anonymous, unclaimed, ofUser }: TokenSlots,
  user: string,
  onClaim: () => void,
): Tokens {
  const own = ofUser(user);
  let mayClaim = true;

  function inUse() {
    if (own.read()) return own;
    return mayClaim && unclaimed.read()?.token ? unclaimed : anonymous;
  }

  const read = () => inUse().read()?.token;

  return {
    read,
    save: (token) => own.write({ token }),

    // Not afterwards: if the response were lost, the Worker would know the user and this browser would not.
    beforeWriting(token) {
      if (anonymous.read()?.token !== token) return;
      own.write({ token });
      anonymous.write(undefined);
    },

    onAccepted(token) {
      if (unclaimed.read()?.token !== token) return;
      own.write({ token });
      unclaimed.write({ claimedBy: user });
      onClaim();
    },

    drop() {
      if (inUse() === unclaimed) mayClaim = false;
      else inUse().write(undefined);
    },

    startOver() {
      if (inUse() !== unclaimed) inUse().write(undefined);
      if (read()) own.write({});
    },
  };
}
