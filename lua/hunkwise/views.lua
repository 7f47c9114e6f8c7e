-- Read-only buffers for `hunkwise://` URIs: members of wheels, and diffs made on demand.
local message = require("hunkwise.message")
local server = require("hunkwise.server")

local M = {}

local METHOD = "workspace/textDocumentContent"

local group = vim.api.nvim_create_augroup("hunkwise.views", {})

---What the server gave for each loaded view.
---@type table<integer, string>
local texts = {}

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

---A wheel that is rebuilt keeps its URIs, so a view that is shown again may be out of date.
---@param buf integer
local function reload_if_changed(buf)
  local client = server.client()
  if not client then
    return
  end
  client:request(METHOD, { uri = vim.api.nvim_buf_get_name(buf) }, function(_, content)
    if content and vim.api.nvim_buf_is_loaded(buf) and content.text ~= texts[buf] then
      vim.api.nvim_buf_call(buf, function()
        vim.cmd("silent edit")
      end)
    end
  end)
end

---@param buf integer
---@param text string
local function watch(buf, text)
  local was_hidden = false
  texts[buf] = text
  vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
  vim.api.nvim_create_autocmd({ "BufHidden", "BufWinEnter", "BufUnload" }, {
    group = group,
    buffer = buf,
    callback = function(event)
      if event.event == "BufUnload" then
        texts[buf] = nil
      elseif event.event == "BufWinEnter" and was_hidden then
        reload_if_changed(buf)
      end
      was_hidden = event.event == "BufHidden"
    end,
  })
end

---@param buf integer
local function attach(buf)
  local client, filetype = server.client(), vim.bo[buf].filetype
  if client and (filetype == "diff" or filetype == "wheelrecord") then
    vim.lsp.buf_attach_client(buf, client.id)
    vim.bo[buf].buftype = "" -- Or a jump from quickfix would split the window.
  end
end

---The BufReadCmd. It waits, since whoever jumps here places the cursor next.
---@param buf integer
function M.read(buf)
  local uri, buffer, client = vim.api.nvim_buf_get_name(buf), vim.bo[buf], server.client()
  -- vim.lsp.enable() and most plugins leave a `nofile` buffer alone.
  buffer.buftype, buffer.swapfile, buffer.undofile, buffer.modeline = "nofile", false, false, false
  buffer.bufhidden = "hide"

  local content, reason = nil, "the server is not running"
  if client then
    content, reason = server.ask(client, METHOD, { uri = uri })
  end
  fill(buf, content and content.text or "")
  if not content then
    return message.warn(("cannot read this view: %s"):format(reason))
  end

  watch(buf, content.text)
  buffer.filetype = vim.filetype.match({ buf = buf, filename = vim.uri_decode(uri) }) or ""
  buffer.modeline = false -- Changing the filetype can reset it.
  if not require("hunkwise.sides").is_loading() then
    attach(buf)
  end
end

---Opens the result of a command in the current window, or one that shows it already.
---@param uri string
function M.open(uri)
  local buf = vim.uri_to_bufnr(uri)
  if texts[buf] and #vim.fn.win_findbuf(buf) > 0 then
    reload_if_changed(buf)
  end
  if vim.bo.buftype == "quickfix" then
    vim.cmd.wincmd("p")
  end
  vim.lsp.util.show_document({ uri = uri }, "utf-8", { reuse_win = true })
  if texts[buf] then
    attach(buf) -- It may have been loaded as a side.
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
