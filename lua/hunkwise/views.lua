-- Read-only buffers for `hunkwise://` URIs: members of wheels, and diffs made on demand.
local message = require("hunkwise.message")
local panes = require("hunkwise.panes")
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
  local uri, buffer, client = vim.api.nvim_buf_get_name(buf), vim.bo[buf], server.started()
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
  local about = { command = "hunkwise.aboutView", arguments = { { uri = uri } } }
  panes.set(buf, (server.ask(client, "workspace/executeCommand", about)))
  if panes.get(buf) then
    -- A review goes through hundreds, and the server keeps every open one up to date.
    buffer.bufhidden, buffer.buflisted = "unload", false
  end
  if panes.side(buf) then
    require("hunkwise.buffer").set_up_side(buf)
  else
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
  require("hunkwise.places").show(uri)
end

---Makes a view the user's own scratch buffer, to change at will.
---@param buf integer
function M.release(buf)
  if texts[buf] then
    texts[buf] = nil
    vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
    vim.bo[buf].readonly, vim.bo[buf].modifiable, vim.bo[buf].bufhidden = false, true, "wipe"
  end
end

local is_restoring = false

---A session brings back a view that has a 'buftype' as an empty buffer of that name.
function M.restore_soon()
  if is_restoring then
    return
  end
  is_restoring = true
  vim.schedule(function()
    is_restoring = false
    for _, win in ipairs(vim.api.nvim_list_wins()) do
      local buf = vim.api.nvim_win_get_buf(win)
      if vim.startswith(vim.api.nvim_buf_get_name(buf), "hunkwise://") and not texts[buf] then
        vim.api.nvim_win_call(win, function()
          vim.cmd("silent edit!")
        end)
      end
    end
    require("hunkwise.sides").restore()
  end)
end

return M
