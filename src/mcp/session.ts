/**
 * The server's side of MCP, on the SDK's protocol. The SDK's own `Server` adds requests to the client,
 * which RepoGraph never makes, and loads a JSON Schema compiler for them that doubles its import.
 */
// @ts-types="@modelcontextprotocol/sdk/shared/protocol"
import { Protocol } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  InitializedNotificationSchema,
  type InitializeRequest,
  InitializeRequestSchema,
  type InitializeResult,
  LATEST_PROTOCOL_VERSION,
  type ServerNotification,
  type ServerRequest,
  type ServerResult,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/sdk/types.js";

type Greeting = Pick<InitializeResult, "serverInfo" | "capabilities" | "instructions">;

export class Session extends Protocol<ServerRequest, ServerNotification, ServerResult> {
  oninitialized: (() => void) | undefined;

  constructor(greeting: Greeting) {
    super();
    this.setRequestHandler(InitializeRequestSchema, ({ params }: InitializeRequest) => ({
      protocolVersion: SUPPORTED_PROTOCOL_VERSIONS.includes(params.protocolVersion)
        ? params.protocolVersion
        : LATEST_PROTOCOL_VERSION,
      ...greeting,
    }));
    this.setNotificationHandler(InitializedNotificationSchema, () => this.oninitialized?.());
  }

  protected assertTaskHandlerCapability(method: string): void {
    throw new Error(`Server does not support task creation (required for ${method})`);
  }

  // It sends only progress, which needs no capability.
  protected assertCapabilityForMethod(): void {}
  protected assertNotificationCapability(): void {}
  protected assertRequestHandlerCapability(): void {}
  protected assertTaskCapability(): void {}
}
