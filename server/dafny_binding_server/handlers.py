"""One handler for each LSP method. They convert and delegate."""

from concurrent.futures import Future
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from dafny_binding_server import disk_changes
from dafny_binding_server.document import Document
from dafny_binding_server.features import actions, summary
from dafny_binding_server.features.hover import hover
from dafny_binding_server.protocol import markup
from dafny_binding_server.protocol.client import Client
from dafny_binding_server.protocol.connection import Server
from dafny_binding_server.protocol.positions import to_offset, to_range
from dafny_binding_server.session import Session
from dafny_binding_server.settings import SECTION, read_settings
from dafny_binding_server.workspace import path_of


def create_server() -> Server:
    server = Server()
    session = Session(Client(server))
    _lifetime(server, session)
    _synchronisation(server, session)
    _features(server, session)
    return server


def _lifetime(server: Server, session: Session) -> None:
    initial: list[object] = []

    def configure(layer: object = None) -> None:
        settings, complaints = read_settings(*initial, layer)
        for complaint in complaints:
            session.client.warn_once(complaint)
        session.configure(settings)

    def pull_settings() -> None:
        def answered(answer: Future[Any]) -> None:
            sections = answer.result() if not answer.cancelled() and answer.exception() is None else None
            if sections and isinstance(sections[0], dict):
                configure({SECTION: sections[0]})

        if session.client.supports("workspace.configuration"):
            asking = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            server.workspace_configuration(asking).add_done_callback(answered)

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        root = params.workspace_folders[0].uri if params.workspace_folders else params.root_uri
        session.workspace.folder = path_of(root) if root else None
        session.workspace.encoding = types.PositionEncodingKind(server.workspace.position_encoding).value
        if params.process_id:
            server.end_with(params.process_id)
        initial.append(params.initialization_options)
        configure()

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        session.start()
        if not initial[0]:
            pull_settings()
        if session.client.supports("workspace.did_change_watched_files.dynamic_registration"):
            watchers = {"watchers": [{"globPattern": pattern} for pattern in disk_changes.PATTERNS]}
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers)
            server.client_register_capability(types.RegistrationParams([registration]))

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def change_configuration(params: types.DidChangeConfigurationParams) -> None:
        if not params.settings and session.client.supports("workspace.configuration"):
            pull_settings()
        else:
            configure(params.settings)

    @server.feature(types.WINDOW_WORK_DONE_PROGRESS_CANCEL)
    def cancel_progress(params: types.WorkDoneProgressCancelParams) -> None:
        session.client.cancel_progress(params.token)

    @server.feature(types.SHUTDOWN)
    def shut_down(_: None) -> None:
        session.stop()

    @server.feature(types.EXIT)
    def leave(_: None) -> None:
        server.finished.set()


def _synchronisation(server: Server, session: Session) -> None:
    documents = session.workspace.documents

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        session.open(params.text_document.uri, params.text_document.version, params.text_document.text)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        if document := documents.get(params.text_document.uri):
            session.edit(document, params.text_document.version, params.content_changes)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        if document := documents.get(params.text_document.uri):
            session.save(document)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        if document := documents.get(params.text_document.uri):
            session.close(document)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_files(params: types.DidChangeWatchedFilesParams) -> None:
        paths = {path for change in params.changes if (path := path_of(change.uri))}
        listing_changed = any(change.type != types.FileChangeType.Changed for change in params.changes)
        session.changed_on_disk(paths, listing_changed=listing_changed)


def _features(server: Server, session: Session) -> None:
    workspace = session.workspace

    def current(uri: str) -> Document | None:
        if document := workspace.documents.get(uri):
            session.update(document)
        return document

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lens(params: types.CodeLensParams) -> list[dict[str, Any]]:
        document = current(params.text_document.uri)
        return summary.lenses(document, workspace.settings, workspace.encoding) if document else []

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def show_hover(params: types.HoverParams) -> types.Hover | None:
        document = current(params.text_document.uri)
        if document is None or document.checked is None:
            return None
        source = document.checked.analysis.world.root.source
        blocks, span = hover(document, to_offset(source, params.position, workspace.encoding), workspace.settings)
        if not blocks:
            return None
        if session.client.reads_markdown:
            content = types.MarkupContent(types.MarkupKind.Markdown, markup.markdown(blocks))
        else:
            content = types.MarkupContent(types.MarkupKind.PlainText, markup.plain(blocks))
        return types.Hover(content, to_range(source, *span, workspace.encoding) if span else None)

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    def code_action(params: types.CodeActionParams) -> list[types.CodeAction] | list[types.Command]:
        document, kinds = current(params.text_document.uri), params.context.only
        if document is None or (kinds and not {"", types.CodeActionKind.QuickFix.value} & set(kinds)):
            return []
        findings = actions.findings_in(workspace, document, params.range)
        if findings and (facts := actions.component_of(document, findings[0])):
            session.suggestions.asked(document, facts)
        client = session.client
        abilities = actions.Abilities(client.takes_versioned_edits, client.creates_files, session.verifier.legacy)
        found = actions.code_actions(workspace, document, findings, abilities)
        if client.supports("text_document.code_action.code_action_literal_support"):
            return found
        if not client.supports("workspace.apply_edit"):
            return []
        return [types.Command(action.title, actions.APPLY_COMMAND, arguments=[action.edit]) for action in found]

    @server.command(actions.APPLY_COMMAND)
    def apply_fix(edit: types.WorkspaceEdit) -> None:
        server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit))

    @server.command(summary.VERIFY_COMMAND)
    def verify(*uris: str) -> None:
        document = current(uris[0]) if len(uris) == 1 and isinstance(uris[0], str) else None
        if document is None:
            raise JsonRpcInvalidParams(f"{summary.VERIFY_COMMAND} takes the URI of an open document.")
        session.verifier.asked(document)
