export type AgentState = 'working' | 'needs_you' | 'done' | 'exited' | 'unknown';
