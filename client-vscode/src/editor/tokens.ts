// The server's semantic tokens, for the effects that a colour theme cannot give them.

import { Range, type TextDocument } from "vscode";
import { SemanticTokensRangeRequest } from "vscode-languageclient/node";

import type { Client } from "../client";

export interface Token {
  range: Range;
  digest: boolean;
  changed: boolean;
  unchanged: boolean;
}

export async function tokensIn(
  client: Client,
  document: TextDocument,
  range: Range,
): Promise<Token[]> {
  const legend = client.initializeResult?.capabilities.semanticTokensProvider?.legend;
  if (!legend) {
    return [];
  }
  const answer = await client.sendRequest(SemanticTokensRangeRequest.type, {
    textDocument: { uri: document.uri.toString() },
    range: client.code2ProtocolConverter.asRange(range),
  });
  const data = answer?.data ?? [];
  const bit = (modifier: string) => 1 << legend.tokenModifiers.indexOf(modifier);
  const tokens: Token[] = [];
  let [line, column] = [0, 0];
  for (let index = 0; index < data.length; index += 5) {
    const [down = 0, right = 0, length = 0, type = 0, modifiers = 0] = data.slice(index, index + 5);
    [line, column] = [line + down, down ? right : column + right];
    tokens.push({
      range: new Range(line, column, line, column + length),
      digest: legend.tokenTypes[type] === "digest",
      changed: (modifiers & bit("changed")) !== 0,
      unchanged: (modifiers & bit("unchanged")) !== 0,
    });
  }
  return tokens;
}
