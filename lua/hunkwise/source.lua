-- Asks the user's own language servers about the working file that a hunk shows.
local M = {}

---A configuration may take a moment to find its root and start its server.
local START_MS = 300
local POLL_MS = 20

---Loads a file unseen. It gets its swap file when the user first sees it.
---@param uri string
---@return integer buf
---@return boolean is_new
local function load(uri)
  local buf = vim.uri_to_bufnr(uri)
  if vim.api.nvim_buf_is_loaded(buf) then
    if vim.o.autoread and not vim.bo[buf].modified then
      vim.cmd("silent! checktime " .. buf)
    end
    return buf, false
  end
  vim.bo[buf].swapfile = false
  vim.cmd(("silent! call bufload(%d)"):format(buf))
  vim.api.nvim_create_autocmd("BufEnter", {
    buffer = buf,
    callback = function()
      if vim.fn.win_gettype() ~= "autocmd" then
        vim.cmd("setlocal swapfile<")
        return true
      end
    end,
  })
  return buf, true
end

---Calls back once the buffer's servers have started, or at the deadline.
---@param buf integer
---@param earliest integer Until then, a server may yet appear.
---@param deadline integer
---@param callback fun()
local function when_started(buf, earliest, deadline, callback)
  local clients = vim.lsp.get_clients({ bufnr = buf, _uninitialized = true })
  local is_starting = #clients > #vim.lsp.get_clients({ bufnr = buf })
  if vim.uv.now() < (is_starting and deadline or #clients == 0 and earliest or 0) then
    return vim.defer_fn(function()
      when_started(buf, earliest, deadline, callback)
    end, POLL_MS)
  end
  callback()
end

---@class hunkwise.Answer
---@field result any
---@field encoding string Of the positions in it.

---@param own vim.lsp.Client
---@param method string
---@param params table As for the diff.
---@param buf integer
---@param position lsp.Position In the encoding of `own`.
---@param answers hunkwise.Answer[] Added to as they come.
---@param on_done fun()
local function ask_each(own, method, params, buf, position, answers, on_done)
  local text = vim.api.nvim_buf_get_lines(buf, position.line, position.line + 1, false)[1]
  local diff, at = vim.uri_to_bufnr(params.textDocument.uri), params.position.line
  local shown = vim.api.nvim_buf_get_lines(diff, at, at + 1, false)[1] or ""
  if not text or not vim.endswith((shown:gsub("\r+$", "")), (text:gsub("\r+$", ""))) then
    return on_done() -- The buffer lags behind its file.
  end
  local byte = vim.str_byteindex(text, own.offset_encoding, position.character, false)
  local waiting = 1
  local function count_down()
    waiting = waiting - 1
    if waiting == 0 then
      on_done()
    end
  end
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buf, method = method })) do
    local encoding = client.offset_encoding
    local question = {
      textDocument = { uri = vim.uri_from_bufnr(buf) },
      position = { line = position.line, character = vim.str_utfindex(text, encoding, byte, false) },
      context = params.context,
    }
    local function collect(_, result)
      answers[#answers + 1] = result and { result = result, encoding = encoding }
      count_down()
    end
    waiting = waiting + 1
    if client == own or not client:request(method, question, collect, buf) then
      count_down()
    end
  end
  count_down()
end

---Calls back once, with the answers that came in time.
---@param own vim.lsp.Client
---@param method string
---@param params table Of a request at a position in a diff.
---@param patience integer In milliseconds.
---@param on_answers fun(answers: hunkwise.Answer[])
function M.ask(own, method, params, patience, on_answers)
  local answers, is_done, deadline = {}, false, vim.uv.now() + patience
  local function finish()
    if not is_done then
      is_done = true
      on_answers(answers)
    end
  end
  vim.defer_fn(finish, patience)
  local place = { uri = params.textDocument.uri, position = params.position }
  local command = { command = "hunkwise.sourcePosition", arguments = { place } }
  own:request("workspace/executeCommand", command, function(_, found)
    if not found then
      return finish()
    end
    local buf, is_new = load(found.uri)
    when_started(buf, is_new and vim.uv.now() + START_MS or 0, deadline, function()
      if not is_done and vim.api.nvim_buf_is_loaded(buf) then
        ask_each(own, method, params, buf, found.position, answers, finish)
      end
    end)
  end)
end

return M
