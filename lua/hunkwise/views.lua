-- Read-only buffers for `hunkwise://` URIs: members of wheels, and diffs made on demand.
local message = require("hunkwise.message")
local server = require("hunkwise.server")

local M = {}

---@param buf integer
---@param text string
local function fill(buf, text)
  local dos = text:find("\r\n") ~= nil and not text:find("^\n") and not text:find("[^\r]\n")
  local lines = vim.split(text, dos and "\r\n" or "\n", { plain = true })
  local ends_line = lines[#lines] == ""
  if ends_line then
    table.remove(lines)
  end
  local buffer = vim.bo[buf]
  buffer.readonly, buffer.modifiable = false, true
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  buffer.fileformat, buffer.endofline, buffer.fixendofline =
    dos and "dos" or "unix", ends_line, false
  buffer.readonly, buffer.modifiable, buffer.modified = true, false, false
end

---The BufReadCmd. It waits, since whoever jumps here places the cursor next.
---@param buf integer
function M.read(buf)
  local uri, buffer, client = vim.api.nvim_buf_get_name(buf), vim.bo[buf], server.client()
  -- vim.lsp.enable() and most plugins leave a `nofile` buffer alone.
  buffer.buftype, buffer.swapfile, buffer.undofile, buffer.modeline = "nofile", false, false, false
  buffer.bufhidden = "unload" -- A wheel may be rebuilt, so each visit reads afresh.

  local content, reason = nil, "the server is not running"
  if client then
    content, reason = server.ask(client, "workspace/textDocumentContent", { uri = uri })
  end
  fill(buf, content and content.text or "")
  if not (client and content) then
    return message.warn(("cannot read this view: %s"):format(reason))
  end

  buffer.filetype = vim.filetype.match({ buf = buf, filename = vim.uri_decode(uri) }) or ""
  buffer.modeline = false -- Changing the filetype can reset it.
  local is_document = buffer.filetype == "diff" or buffer.filetype == "wheelrecord"
  if is_document and not require("hunkwise.sides").is_loading() then
    vim.lsp.buf_attach_client(buf, client.id)
  end
end

---Opens the result of a command in the current window, or one that shows it already.
---@param uri string
function M.open(uri)
  local was_loaded = vim.api.nvim_buf_is_loaded(vim.uri_to_bufnr(uri))
  if vim.bo.buftype == "quickfix" then
    vim.cmd.wincmd("p")
  end
  vim.lsp.util.show_document({ uri = uri }, "utf-8", { reuse_win = true })
  if was_loaded and vim.startswith(uri, "hunkwise://") then
    vim.cmd.edit()
  end
end

---A view lasts only as long as the server that made it.
function M.close_all()
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.startswith(vim.fn.bufname(buf), "hunkwise://") then
      vim.api.nvim_buf_delete(buf, { force = true })
    end
  end
end

return M
