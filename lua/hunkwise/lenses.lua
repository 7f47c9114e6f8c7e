-- Keeps code lenses on and fresh. Neovim 0.12 does most of that itself, and 0.11 none.
local M = {}

local codelens = vim.lsp.codelens

---For each buffer with lenses, its changedtick when they were turned on.
---@type table<integer, integer>
local started = {}

---Neovim 0.11 drops a refresh while another is on its way, so this asks by itself.
---@param buf integer
local function request(buf)
  local client = require("hunkwise.server").client(buf)
  if client then
    local params = { textDocument = vim.lsp.util.make_text_document_params(buf) }
    client:request("textDocument/codeLens", params, codelens.on_codelens, buf)
  end
end

---@param buf integer
---@param group integer An autocommand group that is cleared when the server detaches.
function M.attach(buf, group)
  started[buf] = vim.b[buf].changedtick
  if codelens.enable then
    return codelens.enable(true, { bufnr = buf })
  end
  request(buf)
  vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave" }, {
    group = group,
    buffer = buf,
    callback = function()
      request(buf)
    end,
  })
end

---@param buf integer
function M.detach(buf)
  started[buf] = nil
end

---@param buf integer
function M.refresh(buf)
  if not started[buf] then
    return
  elseif not codelens.enable then
    request(buf)
  elseif started[buf] ~= vim.b[buf].changedtick and codelens.is_enabled({ bufnr = buf }) then
    -- Once a buffer has been edited, 0.12 ignores the server's requests to refresh.
    started[buf] = vim.b[buf].changedtick
    codelens.enable(false, { bufnr = buf })
    codelens.enable(true, { bufnr = buf })
  end
end

return M
