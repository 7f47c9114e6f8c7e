-- The rest of the set-up hangs on LspAttach, so on_attach and on_init are free for the user.
---@type vim.lsp.Config
return {
  cmd = require("hunkwise.program").start,
  filetypes = { "diff", "wheelrecord", "quiltseries", "git", "gitcommit", "gitsendemail", "mail" },
  root_dir = require("hunkwise.workspace").root_dir,
  -- One process serves every folder, so that a view and its diff are with the same one.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  capabilities = {
    textDocument = {
      -- Have them pushed: 0.11 cannot be told to pull again when files on disk change.
      diagnostic = vim.NIL,
      -- Neovim shows Markdown's backslash escapes, as in `certifi\>=2024.2`.
      hover = { contentFormat = { "plaintext" } },
      semanticTokens = { requests = { range = true } },
    },
    workspace = { textDocumentContent = { dynamicRegistration = false } },
    experimental = {
      hunkwise = { reviewChanged = true, showDiff = true, showsNotes = true, unsavedText = true },
    },
  },
  handlers = require("hunkwise.handlers"),
  -- A lens that is only a label has this command, and 0.12 offers to run it.
  commands = { [""] = function() end },
}
