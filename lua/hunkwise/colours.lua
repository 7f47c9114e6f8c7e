-- Colours the lines that are drawn: tints at once, and the server's semantic tokens as they come.
--
-- Neovim's own token highlighter would leave a long diff plain after its first part: 0.11 cannot
-- ask by range, and 0.12 stops doing so once a request for the whole document is answered.
local rows = require("hunkwise.rows")
local tints = require("hunkwise.tints")

local M = {}

local BLOCK = 100 -- Lines that are worked out, and asked for, together.
local DELAY_MS = 40
local TINT_PRIORITY = 90 -- Under tree-sitter, diagnostics and everything else.

local namespace = vim.api.nvim_create_namespace("hunkwise.colours")

---@class hunkwise.Painting
---@field client vim.lsp.Client
---@field tick? integer The changedtick for which `blocks` holds.
---@field blocks table<integer, table<integer, hunkwise.Tint>> Those drawn so far, by first row.

---@type table<integer, hunkwise.Painting>
local paintings = {}
---@type table<vim.lsp.Client, lsp.SemanticTokensLegend>
local legends = setmetatable({}, { __mode = "k" })

---@param client vim.lsp.Client
---@param bits integer
---@param name string
---@return boolean
local function has_modifier(client, bits, name)
  local index = bits ~= 0 and vim.fn.index(legends[client].tokenModifiers, name) or -1
  return index >= 0 and bit.band(bits, bit.lshift(1, index)) ~= 0
end

---@param buf integer
---@param first integer
---@param data integer[] Five numbers for each token.
local function paint(buf, first, data)
  local client, tint_of = paintings[buf].client, paintings[buf].blocks[first]
  local types, priority = legends[client].tokenTypes, vim.hl.priorities.semantic_tokens
  local lines = vim.api.nvim_buf_get_lines(buf, first, first + BLOCK, false)
  vim.api.nvim_buf_clear_namespace(buf, namespace, first, first + BLOCK)
  local row, column, digests = 0, 0, {}
  for index = 1, #data, 5 do
    local down, along, length, kind, bits = unpack(data, index, index + 4)
    row, column = row + down, (down == 0 and column or 0) + along
    local line = lines[row - first + 1]
    if line then
      local groups = { ("@lsp.type.%s.%s"):format(types[kind + 1], vim.bo[buf].filetype) }
      if has_modifier(client, bits, "changed") then
        groups[2] = tint_of[row] and tint_of[row] .. "Word" or "DiffText"
      end
      local from = vim.str_byteindex(line, client.offset_encoding, column, false)
      local to = vim.str_byteindex(line, client.offset_encoding, column + length, false)
      for _, group in ipairs(groups) do
        local mark = { end_col = to, hl_group = group, priority = priority }
        vim.api.nvim_buf_set_extmark(buf, namespace, row, from, mark)
      end
      if has_modifier(client, bits, "unchanged") then
        local mark = { end_col = #line, hl_group = "HunkwiseUnchanged", priority = priority + 1 }
        vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, mark)
        tint_of[row] = nil
      end
      if types[kind + 1] == "digest" then
        table.insert(digests, { row = row, from = from, to = to, tint = tint_of[row] })
      end
    end
  end
  rows.set(buf, first, first + BLOCK, digests)
end

---@param buf integer
---@param first integer
local function ask_soon(buf, first)
  local painting, tick = paintings[buf], paintings[buf].tick
  local function is_current()
    return paintings[buf] == painting and vim.api.nvim_buf_get_changedtick(buf) == tick
  end
  vim.defer_fn(function()
    if not is_current() then
      return
    end
    local last = math.min(first + BLOCK, vim.api.nvim_buf_line_count(buf))
    painting.client:request("textDocument/semanticTokens/range", {
      textDocument = vim.lsp.util.make_text_document_params(buf),
      range = { start = { line = first, character = 0 }, ["end"] = { line = last, character = 0 } },
    }, function(_, tokens)
      if tokens and is_current() then
        paint(buf, first, tokens.data)
      end
    end, buf)
  end, DELAY_MS)
end

vim.api.nvim_set_decoration_provider(namespace, {
  on_win = function(_, _, buf)
    local painting, tick = paintings[buf], vim.api.nvim_buf_get_changedtick(buf)
    if painting and painting.tick ~= tick then
      painting.tick, painting.blocks = tick, {}
    end
    return painting ~= nil
  end,
  on_line = function(_, _, buf, row)
    local blocks, first = paintings[buf].blocks, row - row % BLOCK
    if not blocks[first] then
      blocks[first] = tints.of(buf, first, first + BLOCK)
      ask_soon(buf, first)
    end
    if blocks[first][row] then
      vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, {
        end_row = row + 1,
        hl_group = blocks[first][row],
        hl_eol = true,
        priority = TINT_PRIORITY,
        ephemeral = true,
      })
    end
  end,
})

---@param client vim.lsp.Client
---@param buf integer
function M.attach(client, buf)
  local offer = client.server_capabilities.semanticTokensProvider
  legends[client] = legends[client] or (offer and offer.legend)
  client.server_capabilities.semanticTokensProvider = nil
  if legends[client] and require("hunkwise.options").is_on("colours") then
    paintings[buf] = { client = client, blocks = {} }
    vim.api.nvim__redraw({ buf = buf, valid = false, flush = false })
  end
end

---@param buf integer
function M.detach(buf)
  paintings[buf] = nil
  rows.detach(buf)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
end

return M
