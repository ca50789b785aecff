export function afterLogin(request) {
  const next = request.query.next ?? '/';
  return next;
}
