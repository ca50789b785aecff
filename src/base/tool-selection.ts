/** A choice of tools: whole toolsets, single tools besides those, and single tools to leave out. */
export interface ToolSelection {
  toolsets: string[];
  include: string[];
  exclude: string[];
}
