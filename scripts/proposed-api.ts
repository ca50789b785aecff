import { relative } from 'node:path';
import ts from 'typescript';

// code-server turns every proposed API on and VS Code does not, so no editor test can notice one. The types
// that we compile against hold the stable API alone, and this finds each way of getting around them.

/** Stable API that is newer than those types, by the name of the type that a cast gives it. */
const laterStable = ['McpApi'];

/** The places in these files that use something of `vscode` that its stable types do not declare. */
export function proposedApiUses(files: string[], options: ts.CompilerOptions): string[] {
  const program = ts.createProgram(files, options);
  const checker = program.getTypeChecker();
  const isApi = (symbol?: ts.Symbol): boolean =>
    symbol?.declarations?.some((node) => node.getSourceFile().fileName.includes('/@types/vscode/')) ?? false;
  const partsOf = (type: ts.Type): ts.Type[] =>
    type.isUnionOrIntersection() ? type.types.flatMap(partsOf) : [type];
  const apiPartsOf = (type?: ts.Type): ts.Type[] =>
    type
      ? partsOf(type).filter(({ symbol, aliasSymbol }) => isApi(symbol) || aliasSymbol?.name === 'Readonly')
      : [];
  const isApiValue = (node: ts.Node): boolean => apiPartsOf(checker.getTypeAtLocation(node)).length > 0;
  const lacks = (types: ts.Type[], name: string): boolean =>
    types.length > 0 && types.every((type) => !type.getProperty(name) && !type.getStringIndexType());

  const problemWith = (node: ts.Node): string | undefined => {
    if (ts.isModuleDeclaration(node) && node.name.text === 'vscode') return 'adds to the types of vscode';
    if (ts.isAsExpression(node) && !laterStable.includes(node.type.getText())) {
      if (isApiValue(node.expression) || isApiValue(node)) return 'casts to or from a type of vscode';
    }
    if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.InKeyword) {
      const name = ts.isStringLiteral(node.left) ? node.left.text : '';
      if (lacks(apiPartsOf(checker.getTypeAtLocation(node.right)), name)) return `looks for "${name}"`;
    }
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
      if (!isApi(checker.getSymbolAtLocation(node.expression))) return undefined;
      // The compiler checks for extra properties only in a literal, not in a variable or a spread.
      for (const argument of node.arguments ?? []) {
        const expected = apiPartsOf(checker.getContextualType(argument));
        const given = checker.getTypeAtLocation(argument);
        const isLiteral = given.symbol?.flags === ts.SymbolFlags.ObjectLiteral;
        const extra = isLiteral && given.getProperties().find(({ name }) => lacks(expected, name));
        if (extra) return `passes "${extra.name}"`;
      }
    }
    return undefined;
  };

  const uses: string[] = [];
  for (const source of files.flatMap((file) => program.getSourceFile(file) ?? [])) {
    const visit = (node: ts.Node): void => {
      const problem = problemWith(node);
      const line = (): number => source.getLineAndCharacterOfPosition(node.getStart()).line + 1;
      if (problem) uses.push(`${relative('.', source.fileName)}:${line()} ${problem}`);
      node.forEachChild(visit);
    };
    visit(source);
  }
  return uses;
}
