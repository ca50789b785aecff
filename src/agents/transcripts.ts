import type { JsonObject } from '../base/json';
import type { Facts, Report } from './report';

/** A report for each record of a transcript that says something, at the time of its `timestamp`. */
export function reportsOf(records: JsonObject[], read: (record: JsonObject) => Facts | undefined): Report[] {
  return records.flatMap((record): Report[] => {
    const facts = read(record);
    const at = Date.parse(String(record.timestamp));
    return facts && !Number.isNaN(at) ? [{ ...facts, source: 'transcript', at }] : [];
  });
}
