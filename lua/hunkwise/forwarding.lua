-- Adds what the code's own server says to our client's hover, definition and references.
local options = require("hunkwise.options")
local server = require("hunkwise.server")
local source = require("hunkwise.source")

local M = {}

local HOVER, DEFINITION = "textDocument/hover", "textDocument/definition"
local PATIENCE_MS = 5000
local HOVER_PATIENCE_MS = 15000
---A hover that comes this soon is shown with ours at once, which saves a flicker.
local MOMENT_MS = 50
local STOCK_TAGS, OWN_TAGS = "v:lua.vim.lsp.tagfunc", "v:lua.require'hunkwise.forwarding'.tags"

---The hover that came after ours was shown. The next request at its place takes it.
---@type { place: table, answers: hunkwise.Answer[] }?
local late

---@param contents lsp.MarkupContent|lsp.MarkedString|lsp.MarkedString[]
---@return string
local function as_markdown(contents)
  if type(contents) ~= "table" or contents.kind ~= "plaintext" then
    return vim.trim(table.concat(vim.lsp.util.convert_input_to_markdown_lines(contents), "\n"))
  end
  local fence = "```"
  while contents.value:find(fence, 1, true) do
    fence = fence .. "`"
  end
  return contents.value == "" and "" or table.concat({ fence, contents.value, fence }, "\n")
end

---@param ours? lsp.Hover
---@param answers hunkwise.Answer[]
---@return lsp.Hover?
local function joined_hover(ours, answers)
  local parts = {}
  for _, answer in ipairs(answers) do
    local text = as_markdown(answer.result.contents or "")
    parts[#parts + 1] = text ~= "" and text or nil
  end
  if #parts == 0 then
    return ours
  end
  parts[#parts + 1] = ours and as_markdown(ours.contents)
  local value = table.concat(parts, "\n---\n")
  return { contents = { kind = "markdown", value = value }, range = ours and ours.range }
end

---Shows the hover anew, if its window is still open and the user is not in it.
---@param buf integer
local function redraw_hover(buf)
  local win = buf == vim.api.nvim_get_current_buf() and vim.b[buf].lsp_floating_preview
  if win and vim.api.nvim_win_is_valid(win) and vim.w[win][HOVER] == buf then
    local border = vim.api.nvim_win_get_config(win).border
    vim.api.nvim_win_close(win, true)
    vim.lsp.buf.hover({ border = border })
  end
end

---Each of these asks the code's server, and gives a function that joins its answer to ours.
---@alias hunkwise.Join fun(ours: any, reply: fun(result: any))

---@param client vim.lsp.Client
---@param params table
---@return hunkwise.Join
local function hover(client, params)
  local buf = vim.uri_to_bufnr(params.textDocument.uri)
  local place = { buf, vim.b[buf].changedtick, params.position }
  local theirs = late and vim.deep_equal(late.place, place) and late.answers or nil
  local cursor, on_answers = vim.api.nvim_win_get_cursor(0), function() end
  late = nil
  if not theirs then
    source.ask(client, HOVER, params, HOVER_PATIENCE_MS, function(answers)
      theirs = answers
      on_answers()
    end)
  end
  return function(ours, reply)
    local function show()
      on_answers = function()
        if joined_hover(nil, theirs) and vim.deep_equal(cursor, vim.api.nvim_win_get_cursor(0)) then
          late = { place = place, answers = theirs }
          redraw_hover(buf)
        end
      end
      reply(joined_hover(ours, theirs or {}))
    end
    if theirs then
      return show()
    end
    on_answers = show
    vim.defer_fn(function()
      if ours and not theirs then
        show()
      end
    end, MOMENT_MS)
  end
end

---@param answers hunkwise.Answer[]
---@param encoding string
---@return lsp.Location[]
local function locations(answers, encoding)
  local found = {}
  for _, answer in ipairs(answers) do
    local places = vim.islist(answer.result) and answer.result or { answer.result }
    for _, item in ipairs(vim.lsp.util.locations_to_items(places, answer.encoding)) do
      local character = vim.str_utfindex(item.text, encoding, item.col - 1, false)
      local at = { line = item.lnum - 1, character = character }
      local uri = item.user_data.uri or item.user_data.targetUri
      table.insert(found, { uri = uri, range = { start = at, ["end"] = at } })
    end
  end
  return found
end

---Our definition gives way to theirs, since two would open a list in place of a jump.
---@param client vim.lsp.Client
---@param method string
---@param params table
---@return hunkwise.Join
local function places(client, method, params)
  return function(ours, reply)
    source.ask(client, method, params, PATIENCE_MS, function(answers)
      local theirs = locations(answers, client.offset_encoding)
      local gives_way = method == DEFINITION and #theirs > 0
      reply(gives_way and theirs or vim.list_extend(theirs, ours or {}))
    end)
  end
end

---@param client vim.lsp.Client
---@param method string
---@param params table
---@return hunkwise.Join?
local function forward(client, method, params)
  if method == HOVER then
    return hover(client, params)
  elseif method == DEFINITION or method == "textDocument/references" then
    return places(client, method, params)
  end
end

---@type table<vim.lsp.Client, true>
local wrapped = setmetatable({}, { __mode = "k" })

---A second client would not do: Neovim shows no hover until every client has answered.
---@param client vim.lsp.Client
local function wrap(client)
  local request = client.request
  function client.request(self, method, params, handler, ...)
    local join = self == client and handler and options.is_on("forwarding")
    join = join and forward(client, method, params)
    if not join then
      return request(self, method, params, handler, ...)
    end
    return request(self, method, params, function(err, ours, context)
      if err then
        return handler(err, ours, context)
      end
      join(ours, function(result)
        handler(nil, result, context)
      end)
    end, ...)
  end
end

---The 'tagfunc'. Neovim's own gives up after a second, before most servers have started.
function M.tags(pattern, flags)
  local client = server.client(0)
  if flags ~= "c" or not client then
    return vim.lsp.tagfunc(pattern, flags)
  end
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local found = server.ask(client, DEFINITION, params) or {}
  local tags = vim.tbl_map(function(item)
    local address = ([[/\%%%dl\%%%dc/]]):format(item.lnum, item.col)
    return { name = pattern, filename = item.filename, cmd = address }
  end, vim.lsp.util.locations_to_items(found, client.offset_encoding))
  return #tags > 0 and tags or vim.NIL
end

---@param client vim.lsp.Client
---@param buf integer
function M.attach(client, buf)
  if not wrapped[client] then
    wrapped[client] = true
    wrap(client)
  end
  if vim.bo[buf].tagfunc == STOCK_TAGS and options.is_on("forwarding") then
    vim.bo[buf].tagfunc = OWN_TAGS
  end
end

---@param buf integer
function M.detach(buf)
  if vim.bo[buf].tagfunc == OWN_TAGS then
    vim.bo[buf].tagfunc = STOCK_TAGS
  end
end

return M
