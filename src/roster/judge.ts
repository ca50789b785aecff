// Works out an agent's phase from the evidence in its record.
import { type AgentRecord, type Evidence, isOpen, type Phase, type Turn } from './record';

/** An agent is often idle a moment before its hook or its transcript says how the turn ended. */
export const outcomeMs = 1_000;
/** Codex 0.177 shows its spinner for 0.9 s after it has asked for approval, and any title can come late. */
export const titleLagMs = 1_500;

export interface Verdict {
  phase: Phase;
  /** The source and the time of the report that decided it. */
  source: string;
  at: number;
  /** Why the phase follows from the evidence, for the log. It holds no text of the user's. */
  rule: string;
  /** At this time the verdict may change, even with no further report. */
  recheckAt?: number;
  /** The previous phase is only being kept until the next one is known. */
  isProvisional?: boolean;
}

const byTurn: Record<Turn['state'], [Phase, string]> = {
  none: ['ready', 'it has had no turn'],
  running: ['working', 'a turn is running'],
  calling: ['working', 'it has called a tool, and has not asked for approval'],
  asking: ['needs_you', 'it has asked'],
  finished: ['finished', 'the turn has finished'],
  failed: ['failed', 'the turn has failed'],
  interrupted: ['interrupted', 'the turn was interrupted or refused'],
};

/**
 * The turn according to its most reliable source. Termspan's own plugin always wins. A state sequence is true when it
 * arrives, but VS Code 1.139 holds output back until it pauses for 50 ms, which under Codex's animation can take a
 * whole turn. So a newer hook or transcript wins over a sequence, except on whether the agent waits for approval: the
 * output pauses at such a prompt, so its sequence is not held back.
 */
export function leadingTurn({ turn, sequence }: Evidence): Turn | undefined {
  if (!sequence || !turn || turn.state === 'none') return sequence ?? turn;
  if (turn.source === 'status') return turn;
  if (turn.at <= sequence.at) return sequence;
  if (turn.state !== 'calling' && turn.state !== 'asking') return turn;
  return sequence.state === 'asking' ? sequence : { ...turn, state: 'running' };
}

/** The phase that the evidence supports. */
export function judge(record: AgentRecord, now: number): Verdict {
  const { presence, sequence, hasHooks } = record.evidence;
  if (presence)
    return {
      phase: presence,
      source: 'process',
      at: now,
      rule: `its process is ${presence === 'exited' ? 'gone' : 'stopped'}`,
    };
  const turn = leadingTurn(record.evidence);
  const byActivity = sequence ? undefined : judgeActivity(record, turn, now);
  if (byActivity) return byActivity;
  if (!turn) return { phase: 'unknown', source: 'no source', at: now, rule: 'nothing tells its state' };
  const { state, source, at } = turn;
  if (state === 'calling' && !hasHooks)
    return {
      phase: 'unknown',
      source,
      at,
      rule: 'it has called a tool, and nothing tells whether it waits for approval',
    };
  const [phase, rule] = byTurn[state];
  return { phase, source, at, rule };
}

/**
 * The verdict from the agent's activity, or nothing where the turn says more. A status file is always current. Any
 * other source counts by its time.
 */
function judgeActivity(record: AgentRecord, turn: Turn | undefined, now: number): Verdict | undefined {
  const { activity } = record.evidence;
  if (!activity) return undefined;
  const { is, source, since } = activity;
  const verdict = (phase: Phase, rule: string, recheckAt?: number): Verdict => ({
    phase,
    source,
    at: since,
    rule,
    recheckAt,
  });
  const isNewer = !turn || activity.at >= turn.at;
  const counts = isNewer || source === 'status' || turn.state === 'calling';
  switch (is) {
    case 'waiting':
      return counts ? verdict('needs_you', 'it is waiting') : undefined;
    case 'answered':
      return isNewer && isOpen(turn)
        ? verdict('working', 'it no longer waits, and the turn goes on')
        : undefined;
    case 'inMenu':
      return isNewer && turn?.state !== 'asking' && isOpen(turn)
        ? { ...verdict(record.phase, 'a menu is open, and the turn has not ended'), isProvisional: true }
        : undefined;
    case 'busy': {
      if (!counts) return undefined;
      const lagEnd = turn && source === 'title' ? turn.at + titleLagMs : 0;
      if (turn?.state === 'asking' && now < lagEnd && since < lagEnd)
        return {
          phase: 'needs_you',
          source: turn.source,
          at: turn.at,
          rule: 'it has asked',
          recheckAt: lagEnd,
        };
      const isOver = turn && !isOpen(turn) && turn.state !== 'none';
      return isOver && since < lagEnd ? undefined : verdict('working', 'it is busy');
    }
    case 'idle': {
      if (!isNewer || (turn && !isOpen(turn))) return undefined;
      const wasInTurn = record.phase === 'working' || record.phase === 'needs_you';
      const end = activity.at + outcomeMs;
      if (wasInTurn && now < end)
        return {
          ...verdict(record.phase, 'it is idle, and its outcome may follow', end),
          isProvisional: true,
        };
      if (turn) return verdict('interrupted', 'it is idle, and the turn neither finished nor failed');
      if (wasInTurn || record.phase === 'stopped')
        return verdict('stopped', 'it is idle, and nothing tells the outcome');
      return verdict('ready', 'it is idle, and has not been seen at work');
    }
  }
}
