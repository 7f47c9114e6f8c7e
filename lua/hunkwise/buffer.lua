-- What a buffer gets when the server attaches to it.
local colours = require("hunkwise.colours")
local keys = require("hunkwise.keys")
local lenses = require("hunkwise.lenses")
local options = require("hunkwise.options")
local progress = require("hunkwise.progress")

local M = {}

local FOLD_EXPRESSION = "v:lua.vim.lsp.foldexpr()"
---Neovim works out every line's fold after each edit, and takes no keys meanwhile.
local MOST_FOLDED_LINES = 50000

local group = vim.api.nvim_create_augroup("hunkwise.buffer", {})

---@param buf integer
local function set_up_windows(buf)
  local folds = options.is_on("folds") and vim.api.nvim_buf_line_count(buf) <= MOST_FOLDED_LINES
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    local window = vim.wo[win][0] -- Only while it shows this buffer.
    if folds and not window.diff and window.foldexpr ~= FOLD_EXPRESSION then
      window.foldlevel = 99
      window.foldexpr = FOLD_EXPRESSION
      window.foldmethod = "expr"
    end
    -- Here they are meant to be read, and by default they are barely visible.
    if options.is_on("colours") and window.winhighlight == "" then
      window.winhighlight = "LspInlayHint:HunkwiseHint,LspCodeLens:HunkwiseLens"
    end
  end
  require("hunkwise.bar").show(buf)
end

---@param client vim.lsp.Client
---@param buf integer
function M.attach(client, buf)
  require("hunkwise.workspace").add_root(client, buf)
  require("hunkwise.workspace").send_origin(client, buf)
  require("hunkwise.highlights").define()
  colours.attach(client, buf)
  progress.attach(buf, group)
  require("hunkwise.quickfix").refresh(buf)
  if options.is_on("keys") then
    keys.attach(buf)
  end
  require("hunkwise.forwarding").attach(client, buf)
  if options.is_on("hints") then
    vim.lsp.inlay_hint.enable(true, { bufnr = buf })
  end
  if options.is_on("lenses") then
    lenses.attach(buf, group)
  end
  set_up_windows(buf)
  vim.api.nvim_create_autocmd("BufWinEnter", {
    group = group,
    buffer = buf,
    callback = function()
      set_up_windows(buf)
    end,
  })
end

---Closes the folds of a lock file's hashes, once, in the windows that have our folds.
---@param buf integer
function M.fold_hashes(buf)
  for _, win in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local window = vim.wo[win]
    local has_folds = window.foldexpr == FOLD_EXPRESSION and window.foldmethod == "expr"
    if vim.api.nvim_win_get_buf(win) == buf and has_folds and not vim.b[buf].hunkwise_folded then
      vim.b[buf].hunkwise_folded = true
      vim.lsp.foldclose("imports", win)
    end
  end
end

---A side is not attached, and gets only the review's keys, notes and bar.
---@param buf integer
function M.set_up_side(buf)
  if options.is_on("keys") then
    keys.attach(buf)
  end
  progress.refresh(buf)
end

---After the review or the evidence has changed, though the text has not.
---@param buf integer
function M.refresh(buf)
  require("hunkwise.quickfix").refresh(buf)
  progress.refresh(buf)
  lenses.refresh(buf)
  -- Neovim's own refresh keeps the old hints if it redraws before the answer comes.
  if vim.lsp.inlay_hint.is_enabled({ bufnr = buf }) then
    vim.lsp.inlay_hint.enable(false, { bufnr = buf })
    vim.lsp.inlay_hint.enable(true, { bufnr = buf })
  end
end

---@param buf integer
function M.detach(buf)
  vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
  colours.detach(buf)
  progress.detach(buf)
  require("hunkwise.forwarding").detach(buf)
  keys.detach(buf)
  lenses.detach(buf)
end

return M
